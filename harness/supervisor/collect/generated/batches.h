/* Running one batch, through crashes and hangs. */
#ifndef FRAMECHECK_GENERATED_BATCHES_H
#define FRAMECHECK_GENERATED_BATCHES_H

#include "supervisor/collect/generated/job.h"

/* Both are on the wall clock, and are INFINITY for a plan that is run whole. */
typedef struct {
    double pause;    /* After this, no further stack is begun. */
    double deadline; /* At this, even the one in hand is given up. */
} batch_time;

/* Runs a batch on from where it last paused, on the base first if there is one. It starts a new
 * worker after each death. */
void batch_run(job *self, size_t index, batch_time time);

#endif
