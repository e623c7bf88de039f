/* Running one batch of a plan, through crashes and hangs. */
#ifndef FRAMECHECK_GENERATED_BATCH_H
#define FRAMECHECK_GENERATED_BATCH_H

#include "protocol/baseline.h"
#include "supervisor/collect/generated/job.h"

/* Runs a batch on from where it last paused, on the base first if there is one. It starts a new
 * worker after each death, and begins no further stack after `pause` on the wall clock. */
void batch_run(job *self, size_t index, double pause);

/* One more run, on one side, of the calls that a failure's worker made. */
typedef struct {
    const job *side;
    const batch_failure *seen;
    size_t end; /* The trial before which it stops. */

    baseline_cell *cells; /* What the side did on each case. The caller unmaps them. */
    size_t cell_count;
    batch_cut cut;
} batch_repetition;

/* Fills in a batch_repetition, and leaves the job as it is. It suits parallel_both. */
void *batch_repeat(void *repetition);

#endif
