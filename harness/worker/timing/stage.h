/* A live stack that a script gives orders to.
 *
 * A family pulls its orders from the innermost frame, while Google Benchmark and a conversation
 * with the supervisor each want a loop of their own. So the script runs as a coroutine beside the
 * stack, on the same thread, and none of its frames is ever part of a backtrace. */
#ifndef FRAMECHECK_STAGE_H
#define FRAMECHECK_STAGE_H

#include "judge/judge.h"
#include "worker/requests.h"

typedef struct stage stage;

typedef struct {
    bool answered; /* False if the API cannot express the query. */
    judgement verdict;
    size_t entries; /* In the right answer. */
} stage_answer;

/* Builds the stack, runs the script on it, and tears it down. */
bool stage_run(worker_session *session, const fc_shape *shape, fc_query query,
               void (*script)(stage *on), fc_problem *problem);

/* The rest is for the script. */
const worker_session *stage_session(const stage *on);
stage_answer stage_ask(stage *on);
/* Times `rounds` loops of `times` captures each, with nothing in between. */
void stage_repeat(stage *on, uint64_t times, bool control, fc_cost *costs, size_t rounds);
/* The nanoseconds of one loop, without any time for which another process had the core. */
double stage_time(stage *on, uint64_t times, bool control);

#endif
