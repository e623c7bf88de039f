/* A comparison is head against base on one case. The stages of the gate fill it in. */
#ifndef FRAMECHECK_GATE_COMPARISON_H
#define FRAMECHECK_GATE_COMPARISON_H

#include "supervisor/timing/preflight.h"
#include "supervisor/timing/series.h"
#include "supervisor/timing/statistics.h"

enum { BASE, HEAD, SIDES };

typedef struct {
    timing_case place;
    const char *window;
    bool continues; /* It has the window of the comparison before, on a deeper stack. */
    double threshold;
    preflight preflights[SIDES];
    const char *obstacle; /* Why it could not be measured, or null. */

    /* From the metric. */
    estimate ratio;
    double costs[SIDES];
    double quiet_cost; /* Of base, when the machine disturbed it least. */
    size_t pairs;
    bool uneven; /* The ratio is of total times, as a few captures carry the difference. */
} comparison;

typedef struct {
    const subject *subjects[SIDES];
    uint64_t seed;
    FC_LIST(comparison) comparisons;
} gate_run;

static inline const char *comparison_side_name(size_t side) {
    return side == BASE ? "base" : "head";
}

/* A wrong answer is never compared with a right one, nor with another kind of wrong. */
static inline bool comparison_is_fair(const comparison *one) {
    const preflight *base = &one->preflights[BASE], *head = &one->preflights[HEAD];
    return base->timeable && head->timeable && base->fault == head->fault;
}

static inline bool comparison_can_be_measured(const comparison *one) {
    return comparison_is_fair(one) && !one->obstacle;
}

#endif
