#include "supervisor/timing/ranking.h"
#include "supervisor/timing/statistics.h"
#include "support/text.h"
#include <math.h>

static bool can_be_ranked(const fc_timing *timing) {
    return !timing->wrong && !isnan(timing->ns);
}

static bool on_same_case(const fc_timing *a, const fc_timing *b) {
    return a->call.skip == b->call.skip && a->call.count == b->call.count &&
           a->threads == b->threads && text_equal(a->family, b->family) &&
           text_equal(a->call.shape, b->call.shape);
}

static statistics_estimate estimate_of(const fc_timing *timing) {
    return (statistics_estimate){timing->ns, timing->ns_low, timing->ns_high};
}

static bool is_slower(const fc_timing *one, const fc_timing *other) {
    statistics_estimate ratio = statistics_quotient(estimate_of(one), estimate_of(other));
    return statistics_verdict(ratio, 0) == FC_SLOWER;
}

void ranking_apply(fc_timing *timings, size_t count) {
    for (fc_timing *one = timings; one < timings + count; one++) {
        if (!can_be_ranked(one))
            continue;
        one->rank = 1;
        for (const fc_timing *other = timings; other < timings + count; other++) {
            if (other == one || !can_be_ranked(other) || !on_same_case(one, other))
                continue;
            if (is_slower(one, other))
                one->rank++;
            else if (!is_slower(other, one))
                one->tied = true;
        }
    }
}
