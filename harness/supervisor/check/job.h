/* One subject's check while it is under way. */
#ifndef FRAMECHECK_CHECK_JOB_H
#define FRAMECHECK_CHECK_JOB_H

#include "core/generate/plan.h"
#include "protocol/shared.h"
#include "subjects/subject.h"
#include "supervisor/check/check_settings.h"

/* A failure, and where to find the calls that its process had made before it. */
typedef struct {
    failure failure;
    size_t batch;
    size_t first_trial, first_query;
    double timeout; /* That a hang outlasted. */
} batch_failure;

typedef FC_LIST(batch_failure) batch_failure_list;

/* What running one batch brought. */
typedef struct {
    bool begun;
    size_t cases, failed, limited, unmatched, deepest;
    size_t skipped;
    bool too_slow, too_deadly; /* Why they were skipped, if not for `trouble`. */
    const char *trouble;
    double spent, longest_call;
    batch_failure_list failures;
    fc_figures figures;
} batch_result;

typedef struct job job;
struct job {
    const subject *subject;
    const check_settings *settings;
    job *base;               /* In a gate, whose plan has the same cases. */
    const char *unavailable; /* Why it cannot be run. */
    check_plan plan;
    batch_result *results; /* One for each batch. */

    /* Written by the batches of a level at once. */
    _Atomic bool hangs;    /* One call has outlasted the full timeout. */
    _Atomic bool too_slow; /* One batch has outlasted its allowance. */
    /* Written between levels. */
    double longest_call, foreseen_call;
    bool stopped; /* Deeper levels are not run. */
    fc_strings notes;
};

/* Sets up the plan, with only the kinds and APIs that `partner` has too, if there is one. Bad
 * settings are a problem. */
bool job_plan(job *self, const subject *partner, fc_problem *problem);
/* Whether the settings ask for this batch. */
bool job_runs_batch(const job *self, size_t index);

/* Seconds after which a call is worth suspecting of a hang, given the slowest that has returned. */
double job_short_timeout(const job *self, double longest_call);

#endif
