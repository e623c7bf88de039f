/* What is found out about a case before it is timed: whether the answer is right, what a capture
 * allocates, and roughly what it costs. */
#ifndef FRAMECHECK_SURVEY_H
#define FRAMECHECK_SURVEY_H

#include "timing/sitting.h"

typedef struct {
    mishap mishap;
    fc_fault fault;     /* In the answer, or the crash or hang of the mishap. */
    bool excused;       /* By a declared trait. */
    size_t earlier;     /* The captures that went before the fault showed, at most. */
    bool timeable;      /* The subject can be asked again and again without harm, right or wrong. */
    bool inexpressible; /* The API has no way to ask for this window. */
    bool in_process;
    size_t entries; /* In the right answer. */
    double rough_ns;
    double allocations, bytes; /* Of one warm capture; NAN where they cannot be counted. */
    size_t counted;            /* The captures behind those two. */
} survey;

survey survey_case(const subject *which, const fc_call *call);

/* Records what went wrong in a sitting on this case, if anything did. */
void survey_add_mishap(survey *found, mishap met);

/* How many captures, one at least, take about so long. */
size_t captures_in(double ns, double ns_each);

#endif
