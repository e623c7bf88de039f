/* Running one batch to its end, through crashes and hangs. */
#ifndef FRAMECHECK_CHECK_BATCHES_H
#define FRAMECHECK_CHECK_BATCHES_H

#include "supervisor/check/job.h"

/* Runs a batch, on the base first if there is one, starting a new worker after each death. */
void batch_run(job *self, size_t index);

#endif
