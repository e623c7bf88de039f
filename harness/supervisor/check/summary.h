/* Writing a finished job into the results. */
#ifndef FRAMECHECK_CHECK_SUMMARY_H
#define FRAMECHECK_CHECK_SUMMARY_H

#include "supervisor/shrink/triage.h"

/* A check with no cases yet, which passes unless `unavailable` says why it cannot run. */
fc_check summary_begin(const subject *which, const char *unavailable);

/* `buckets` are the job's own, after triage. */
void summary_add(const job *of, const bucket *buckets, size_t bucket_count, fc_results *results);
/* Returns what a bug report has to say of a runtime, or null for another subject. */
const char *summary_runtime(const subject *which);

#endif
