/* Interrupting one capture at its instructions, as a profiler's signal would. */
#ifndef FRAMECHECK_INTERRUPTION_H
#define FRAMECHECK_INTERRUPTION_H

#include "families/native_safety/answers.h"

/* Later instructions run undisturbed. */
enum { MOST_INTERRUPTIONS = 20000 };

typedef struct interrupter interrupter;
struct interrupter {
    /* Runs in a signal handler before each instruction at which SIGPROF is unblocked. False if it
     * wants no more of them. */
    bool (*interrupt)(interrupter *self);
    size_t count; /* Of the interruptions before this one. */
};

/* Builds the request's stack, captures all of it under interruption, and judges the answer. `by`
 * may be null. */
bool judge_interrupted_capture(answer_sheet *sheet, interrupter *by, const char *detail,
                               fc_problem *problem);

#endif
