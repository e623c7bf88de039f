/* Comparing an answer with the truth, and naming the difference. */
#ifndef FRAMECHECK_JUDGE_H
#define FRAMECHECK_JUDGE_H

#include "framecheck/family.h"

typedef struct {
    fc_fault fault;
    const char *limit; /* The declared trait that excuses the fault, or null. */
} judgement;

bool trace_equals(fc_trace a, fc_trace b);
/* Whether `part` stands anywhere in `whole`. */
bool trace_is_slice(fc_trace part, fc_trace whole);

/* The first name that fits, or FC_NO_FAULT. `same_function` may be null. */
fc_fault judge_traces(fc_trace expected, fc_trace actual, fc_trace whole, size_t skip,
                      bool (*same_function)(uint64_t, uint64_t));

/* Applies max-depth itself; the family applies the other traits. */
judgement judge_outcome(const fc_family *family, const fc_traits *traits, fc_query query,
                        const fc_outcome *outcome);

/* The window of a full backtrace, past the end if skip is greater than its length. */
fc_trace trace_window(fc_trace whole, size_t skip, size_t count);

#endif
