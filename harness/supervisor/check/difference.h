/* Several subjects' answers to one query. */
#ifndef FRAMECHECK_CHECK_DIFFERENCE_H
#define FRAMECHECK_CHECK_DIFFERENCE_H

#include "supervisor/check/check.h"

/* Asks each prepared subject that is available. One that gives no answer adds a gap. */
fc_difference difference_at(const subject_list *subjects, fc_call call, fc_results *results);

/* Whether two of the columns differ from each other. */
bool difference_shows(const fc_difference *of);

/* Returns a finding's call, with its choices of build back in the shape. */
fc_call difference_call_of(const fc_finding *finding);

#endif
