/* Judging the source frames that a subject gave for return addresses. Each address is judged by
 * itself, so that a fault at one does not hide or rename a fault at another. */
#ifndef FRAMECHECK_JUDGE_SYMBOLISED_H
#define FRAMECHECK_JUDGE_SYMBOLISED_H

#include "core/judge/judge.h"

typedef struct {
    size_t expected, actual;             /* How many entries of each trace are its. */
    size_t first_frame, frames_in_stack; /* Where its true frames stand in the whole backtrace. */
    /* The debugging information is wrong here, and in these the answer is as right as it allows. */
    bool count_is_free, names_are_free, lines_are_free;
    fc_place site;
} symbolised_address;

typedef struct {
    size_t index; /* Of the query in its order. */
    fc_trace expected, actual;
    const symbolised_address *addresses;
    size_t count;
    size_t skip;     /* The entries that the subject gave before these. */
    bool ends_there; /* It gave none after them. */
} symbolised_answer;

/* Reports each distinct fault once, and nothing if the answer is right. */
judge_verdict symbolised_report_faults(judge *self, const symbolised_answer *answer);

#endif
