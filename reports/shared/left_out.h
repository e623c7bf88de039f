/* What a run left out without that changing its exit code. */
#ifndef FRAMECHECK_REPORTS_SHARED_LEFT_OUT_H
#define FRAMECHECK_REPORTS_SHARED_LEFT_OUT_H

#include "framecheck/results.h"

/* Returns a noun phrase for each thing, in kept memory: the omissions, merged over subjects, the
 * skipped cases that they do not count, the rest of a plan that --time stopped, and the optional
 * subjects and replays that were unavailable. */
fc_strings left_out_of(const fc_results *results);

#endif
