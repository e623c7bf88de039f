/* A captured backtrace has no addresses in it, so its frames have to be dealt out to them. That
 * only decides where a fault is seen, and what it is called: no way of dealing makes a wrong one
 * right. */
#ifndef FRAMECHECK_COMPILED_WHOLE_H
#define FRAMECHECK_COMPILED_WHOLE_H

#include "core/judge/judge.h"
#include "stacks/compiled/stack.h"

/* Returns, on the heap, the index of each address's first frame, and then the end of the last's.
 * The frames of the C library beyond main belong to none. */
size_t *whole_deal(const compiled_stack *stack, const reading *whole);

/* The addresses of a window, in a backtrace that has been dealt. */
typedef struct {
    const reading *whole;
    const size_t *starts;
    fc_query window;
    size_t index;   /* Of the query in its order. */
    size_t skipped; /* The frames that the subject gave before the leaf's. */
    judge_verdict verdict;
} whole_part;

/* Has the judge report the part's faults, and sets its verdict. A right one is not reported. */
bool whole_report_faults(compiled_stack *stack, whole_part *part, judge *judging,
                         fc_problem *problem);

#endif
