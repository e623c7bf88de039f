/* A pair is two fresh processes, one for each side of a comparison, that take turns on one core.
 *
 * Whatever is done to both is done in an order that a coin decides, so that no order can favour a
 * side. The pair gives one sample. */
#ifndef FRAMECHECK_TIMING_PAIR_H
#define FRAMECHECK_TIMING_PAIR_H

#include "supervisor/timing/comparison.h"
#include "support/random.h"

typedef struct {
    size_t times[COMPARISON_SIDES]; /* Captures in one turn. */
    size_t turns;
    const regime *regime;
    bool spikes[SPIKE_KINDS]; /* Which to time as well. */
} pair_plan;

typedef struct {
    double base_ns, head_ns; /* Of a capture, going by the median ratio of neighbouring turns. */
    double total_ratio;      /* Of all the turns together. */
    double spikes[SPIKE_KINDS][COMPARISON_SIDES];
} pair_sample;

/* Returns turns that suit the rough costs of the two sides, and no spikes. */
pair_plan pair_plan_for(const comparison *of);

/* Returns false, with no sample, after recording in the comparison what went wrong. */
bool pair_take(comparison *of, const pair_plan *plan, random_source *random, pair_sample *sample);

#endif
