/* Judges what a gate measured, and writes it into the results. */
#ifndef FRAMECHECK_GATE_VERDICTS_H
#define FRAMECHECK_GATE_VERDICTS_H

#include "supervisor/timing/comparison.h"

/* What a gate compares: head against base, on one series of cases after another. */

typedef struct {
    const char *window;
    size_t first, count; /* Its comparisons in the run, from the shallowest stack. */
    /* The two deepest of those that were measured, and base's step in depth from one to the other.
     * Both are null if fewer were measured. */
    const comparison *shallow, *deep;
    comparison step;
} gate_series;

typedef struct {
    const subject *base, *head;
    uint64_t seed;
    comparison_list comparisons;
    FC_LIST(gate_series) series;
} gate_run;

/* Adds the rows for cost, then for growth, for allocations and for spikes. A comparison that was
 * not measured is inconclusive, or an omission if a wrong answer is why. */
void verdicts_add(const gate_run *run, fc_metric metric, fc_results *results);

#endif
