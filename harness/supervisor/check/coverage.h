/* Saying how much of a job's plan was carried out.
 *
 * Whatever was left out becomes an omission, which stands in the verdict line. What was left out
 * for no reason that the user accepts also becomes a gap, so that the run cannot pass. */
#ifndef FRAMECHECK_CHECK_COVERAGE_H
#define FRAMECHECK_CHECK_COVERAGE_H

#include "supervisor/shrink/triage.h"

/* Sets the check's counts, notes and deepest stack. `buckets` are the job's own, after triage. */
void coverage_add(const job *of, const bucket *buckets, size_t bucket_count, fc_check *check,
                  fc_results *results);

#endif
