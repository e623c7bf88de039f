/* Writing a finished job into the results. */
#ifndef FRAMECHECK_SUMMARY_H
#define FRAMECHECK_SUMMARY_H

#include "check/triage.h"

/* A check with no cases yet, which passes unless `unavailable` says why it cannot run. */
fc_check summary_begin(const subject *which, const char *unavailable);

/* `piles` are the job's own, after triage. */
void summary_add(const job *of, const pile *piles, size_t pile_count, fc_results *results);

#endif
