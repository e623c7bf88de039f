/* Counting a batch's outcomes into the shared tally, where they outlive a crash. */
#ifndef FRAMECHECK_WORKER_COUNTER_H
#define FRAMECHECK_WORKER_COUNTER_H

#include "core/generate/plan_parts.h"
#include "protocol/baseline.h"
#include "worker/serve.h"

/* Set the first four members, and leave the rest zero. */
typedef struct {
    const method_set *methods;
    tally *tally;
    baseline_mode mode;
    bool by_class; /* As for failure_sign. */

    const trial *trial;
    baseline_cell *cells; /* The trial's, in a gate. */
    bool has_stack;
    failure_stack stack;
    /* One more than the last such query, as a query may have several outcomes. */
    size_t counted, counted_failed, counted_limited;
    uint16_t *slots; /* A hash table of the tally's failures, by their places from 1. */
} counter;

void counter_begin_trial(counter *self, const trial *made, baseline_cell *cells);
/* `query` is the outcome's place in the trial. */
void counter_add(counter *self, size_t query, const fc_outcome *outcome);

#endif
