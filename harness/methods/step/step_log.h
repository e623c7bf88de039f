/* The record of a stepped run. It is filled between instructions, where nothing may be allocated,
 * and judged afterwards, when it is known which frames came to have a frame pointer. */
#ifndef FRAMECHECK_STEP_STEP_LOG_H
#define FRAMECHECK_STEP_STEP_LOG_H

#include "methods/shared/score.h"
#include "platform/shadow_stack.h"

typedef enum { FROM_CONTEXT, FROM_HANDLER, ROUTES } capture_route;

enum {
    /* Between the subject and the interrupted instruction: ours, and the signal trampoline. */
    MOST_HANDLER_FRAMES = 8,
    /* Asked for beyond the known frames, so that one too many shows. */
    SPARE_ENTRIES = 8
};

typedef struct {
    uint64_t pc, trampoline;
    const shadow_frame *top;
    capture_pair answers[ROUTES]; /* The whole has null entries if the route was not taken. */
} logged_step;

/* Judges every capture, and adds the share that is right and the instructions that are not. */
void step_log_judge(query_score *score, const logged_step *steps, size_t count);

#endif
