/* Learning from a batch's crashes and hangs which further cases would only repeat them.
 *
 * Each death costs a process, and a fault may kill millions of cases, so they cannot all be run. A
 * rule is never wider than the deaths that were seen: it has the links without which they do not
 * happen, and the ranges that their numbers span. Each batch learns for itself, so that its course
 * does not depend on the others or on the number of cores. */
#ifndef FRAMECHECK_GENERATED_DEATHS_H
#define FRAMECHECK_GENERATED_DEATHS_H

#include "supervisor/collect/generated/job.h"

/* Notes that a worker of the batch began at `start`, and died of `fault` at `fatal`. Starts the log
 * if the result has none, and may start workers of its own. */
void deaths_add(const job *of, size_t batch_index, batch_cursor start, batch_cursor fatal,
                fc_fault fault, size_t calls_before);

/* Returns what the next worker is to leave out, in kept memory. The log may be null. */
exclusion_set deaths_exclusions(const death_log *log);

/* Tells whether there have been so many that the batch had better give up. */
bool deaths_are_too_many(const death_log *log, bool may_be_tolerated);

void deaths_free(death_log *log);

#endif
