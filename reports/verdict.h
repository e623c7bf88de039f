/* What the results come to, and why. */
#ifndef FRAMECHECK_VERDICT_H
#define FRAMECHECK_VERDICT_H

#include "framecheck/results.h"
#include "reports/table.h"

typedef struct {
    fc_exit code;
    const char *name; /* "pass", "fail" or "inconclusive". */
    const char *word; /* The same in capitals. */
    tone mood;
    fc_strings failures; /* Each is a reason for exit code 1. */
    fc_strings doubts;   /* Each is a reason for exit code 3. */
    const char *summary; /* One sentence: those reasons, or else what held. */
} verdict;

verdict verdict_of(const fc_results *results);

/* Whether an inconclusive or slower comparison fails under the flags that were given. */
bool comparison_fails(const fc_results *results, const fc_comparison *comparison);
/* False for the differences that `run` shows only as an example. */
bool differences_count(const fc_results *results);

#endif
