/* A stack that stands in a process of its own, for a tool to look at. */
#ifndef FRAMECHECK_STACKS_PARKED_H
#define FRAMECHECK_STACKS_PARKED_H

#include "core/judge/judge.h"
#include "tools/samples.h"
#include <sys/types.h>

typedef enum {
    PARKED_SPINNING,
    PARKED_BLOCKED,
    PARKED_RUNNING /* It is not parked at all, but keeps calling and returning. */
} parked_state;

/* They are the names of APIs, of keys in templates, and of a compiled stack's arguments. */
extern const char *const parked_state_names[];

/* What a tool said, as the answer to a query. */
typedef struct {
    judge *judge;
    fc_query query;
    const tool_sample *sample; /* It has no frames if the tool gave none. */
    fc_answer answer;          /* All but its trace, which the source makes of the sample. */
} parked_answer;

/* It is the first member of the source's own state. */
typedef struct parked_stack parked_stack;
struct parked_stack {
    pid_t pid, tid;
    /* Tells whether a sample is of the parked thread. Null if there is no other. */
    bool (*owns)(parked_stack *self, const tool_sample *sample);
    /* Hands the judge the truth and the answer. Returns false if that could not be done. */
    bool (*judge)(parked_stack *self, parked_answer *said, judge_verdict *verdict,
                  fc_problem *problem);
    /* How long the process may go on after a signal that ends it, as a runtime that handles the
     * signal does. */
    double shutdown_seconds;
    parked_state state; /* parked_visit sets it. */
};

typedef struct parked_visitor parked_visitor;
struct parked_visitor {
    parked_state state;
    bool needs_core; /* A core file will be made of the process. */
    /* Is called once, while the stack stands. Only this process and those that it starts are
     * allowed to attach. */
    bool (*visit)(parked_visitor *self, parked_stack *stack, fc_problem *problem);
};

/* Returns null once the thread has been seen to spin or block for `watch_seconds`. Otherwise
 * returns what it is instead, such as "dead", or "stopped" if it still is after `stop_seconds`. */
const char *parked_harm(const parked_stack *stack, double watch_seconds, double stop_seconds);

/* Waits until a thread that has said that it is about to spin or block does so, and then visits. */
bool parked_visit(parked_visitor *visitor, parked_stack *stack, fc_problem *problem);

#endif
