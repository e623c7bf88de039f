/* What a gate compares: head against base, on one series of cases after another. */
#ifndef FRAMECHECK_GATE_GATE_RUN_H
#define FRAMECHECK_GATE_GATE_RUN_H

#include "supervisor/timing/comparison.h"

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

#endif
