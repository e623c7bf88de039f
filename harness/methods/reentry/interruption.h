/* Interrupting one capture at its instructions, as a profiler's signal would. */
#ifndef FRAMECHECK_REENTRY_INTERRUPTION_H
#define FRAMECHECK_REENTRY_INTERRUPTION_H

#include "methods/shared/entry_point.h"
#include "methods/shared/score.h"

/* Later instructions run undisturbed. */
enum { MOST_INTERRUPTIONS = 20000 };

typedef struct interrupter interrupter;
struct interrupter {
    /* Runs in a signal handler before each instruction at which SIGPROF is unblocked. False if it
     * wants no more of them. */
    bool (*interrupt)(interrupter *self);
    entry_point entry;  /* Of the capture that is interrupted. */
    const char *detail; /* What to say if that goes wrong. */
    size_t count;       /* Of the interruptions before this one. */
};

/* Builds the request's stack and, from one call site, answers its query undisturbed and then under
 * interruption. The truth judges the first answer, and the first judges the second. */
bool interruption_run(query_score *score, interrupter *by, fc_problem *problem);

#endif
