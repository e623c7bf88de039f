/* Depth rises in levels, and the cost of each level decides whether the next is affordable. */
#ifndef FRAMECHECK_GENERATED_LEVELS_H
#define FRAMECHECK_GENERATED_LEVELS_H

#include "supervisor/collect/generated/job.h"

/* Runs all that is planned, a level at a time, for as deep as each job can afford. */
void levels_run(job *jobs, size_t count);

#endif
