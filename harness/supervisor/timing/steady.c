#include "supervisor/timing/steady.h"
#include "supervisor/timing/paired.h"
#include "supervisor/timing/statistics.h"

void steady_series(const cell *cells, size_t count, uint64_t seed, fc_timing *timings) {
    double relative[REGIME_MOST_DEPTHS] = {1}, levels[REGIME_MOST_DEPTHS] = {timings[0].ns};
    for (size_t i = 1; i < count; i++) {
        comparison step = cell_comparison(&cells[i - 1], &cells[i]);
        if (!comparison_is_fair(&step) || !paired_estimate(&step, seed) ||
            isnan(timings[i - 1].ns + timings[i].ns))
            return;
        relative[i] = relative[i - 1] * step.ratio.middle;
        levels[i] = timings[i].ns / relative[i];
    }
    double level = statistics_median(levels, count);
    for (size_t i = 0; i < count; i++) {
        fc_timing *it = &timings[i];
        it->ns_per_frame *= level * relative[i] / it->ns;
        it->ns = level * relative[i];
        it->ns_low = fmin(it->ns_low, it->ns);
        it->ns_high = fmax(it->ns_high, it->ns);
    }
}
