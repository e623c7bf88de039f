/* One bug spoils many answers on a stack, under several faults' names. This passes the outcomes of
 * one order on to the driver, and marks or drops those that only repeat another. */
#ifndef FRAMECHECK_JUDGE_REPEATS_H
#define FRAMECHECK_JUDGE_REPEATS_H

#include "core/judge/expectation.h"

typedef struct {
    fc_query query;
    fc_outcome outcome; /* Its `actual` is a copy on the heap. */
    bool misplaced;     /* The answer is a true slice, only not the one asked for. */
} held_outcome;

/* Set `driver` and `apis`, and leave the rest zero. */
typedef struct {
    fc_driver *driver;
    const fc_api *apis;
    fc_order order;
    bool whole_reported; /* The outcome of the whole backtrace has been passed on. */
    FC_LIST(held_outcome) held;
    /* What has been passed on of the many captures that answer the query in hand. */
    fc_fault_set faults_reported;
    fc_outcome limit; /* Its `fault` is FC_NO_FAULT until one has been passed on. */
} repeat_filter;

/* Passes on what was held back of the order, and forgets it. The caller then sets the next. */
void repeats_end_order(repeat_filter *self);

/* Takes the only outcome of a query. Where APIs share code, a wrong one is held back until the
 * order ends, so its `expected` must stay valid that long. */
void repeats_offer(repeat_filter *self, const expectation *expected, const fc_answer *answer,
                   fc_outcome *outcome);

/* Takes one of the many outcomes of a query. It passes on the first with each fault, and one limit.
 */
void repeats_offer_capture(repeat_filter *self, const fc_outcome *outcome);
/* Ends such a query, and reports it as right if nothing was passed on. `extent` is that of all
 * the captures together. */
void repeats_end_captures(repeat_filter *self, size_t index, fc_extent extent);

typedef FC_LIST(fc_outcome) outcome_list;

/* Of the outcomes for the addresses of one query, only the first with each fault and excuse is
 * passed on. Returns that one, and adds it to the list if it is this one. */
fc_outcome *repeats_first_like(outcome_list *kept, const fc_outcome *outcome);

#endif
