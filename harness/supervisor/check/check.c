/* The course of a check: plan, run, triage, summarise. */
#include "supervisor/check/check.h"
#include "core/shapes/shapes.h"
#include "core/shapes/vocabulary.h"
#include "supervisor/check/levels.h"
#include "supervisor/check/summary.h"
#include "support/interrupt.h"
#include "support/keep.h"
#include "support/parallel.h"
#include "support/problem.h"
#include "support/text.h"
#include <assert.h>

typedef FC_LIST(bucket) bucket_list;

/* Makes the job unavailable if it cannot be planned. Returns false if the settings were at fault.
 */
static bool plan_job(job *self, const subject *partner, fc_problem *problem) {
    self->unavailable = self->subject->unavailable;
    if (self->unavailable || job_plan(self, partner, problem))
        return true;
    self->plan = (check_plan){0};
    self->unavailable = keep_string(problem->message);
    return problem->unavailable;
}

bool check_settings_suit(const subject *which, const check_settings *settings,
                         fc_problem *problem) {
    return plan_job(&(job){.subject = which, .settings = settings}, NULL, problem);
}

/* A shape or kind of one family need not suit the subjects of another that a * brought in. */
static size_t plan_jobs(const subject_list *subjects, const check_settings *settings, job *jobs) {
    size_t count = 0, runnable = 0;
    fc_problem problem, first_refusal = {0};
    FC_EACH (which, *subjects) {
        jobs[count] = (job){.subject = *which, .settings = settings};
        if (plan_job(&jobs[count], NULL, &problem)) {
            runnable += !(*which)->unavailable;
            count++;
        } else if (!(*which)->optional) {
            problem_exit_with(&problem);
        } else if (!first_refusal.message[0]) {
            first_refusal = problem;
        }
    }
    if (!runnable && first_refusal.message[0])
        problem_exit_with(&first_refusal);
    return count;
}

static void add_buckets(const job *of, bucket_list *buckets) {
    for (fc_fault fault = 0; fault < FC_FAULT_COUNT; fault++) {
        bucket made = {.job = of, .fault = fault};
        for (size_t i = 0; i < of->plan.batches.count; i++)
            FC_EACH (seen, of->results[i].failures)
                if (seen->failure.fault == fault)
                    KEEP_PUSH(made.failures, *seen);
        if (made.failures.count)
            KEEP_PUSH(*buckets, made);
    }
}

static void triage_one(void *buckets, size_t index) {
    triage_bucket((bucket *)buckets + index);
}

static void carry_out(job *jobs, size_t count, fc_results *results) {
    levels_run(jobs, count);
    bucket_list buckets = {0};
    for (size_t i = 0; i < count; i++)
        add_buckets(&jobs[i], &buckets);
    parallel_for("shrinking", buckets.count, triage_one, buckets.items);
    /* After an interrupt this starts no process, and keeps each fault as it was seen. */
    FC_EACH (untouched, buckets)
        if (!untouched->kind_shows)
            triage_bucket(untouched);
    for (size_t i = 0, first = 0, end = 0; i < count; i++, first = end) {
        while (end < buckets.count && buckets.items[end].job == &jobs[i])
            end++;
        summary_add(&jobs[i], end > first ? buckets.items + first : NULL, end - first, results);
    }
}

static void check_shapes_parse(const job *of) {
    fc_shape shape = {0};
    fc_problem problem;
    size_t api = 0;
    FC_EACH (call, of->settings->after)
        if (!shape_parse(&of->subject->vocabulary, call->shape, &shape, &problem) ||
            !vocabulary_find_api(&of->subject->vocabulary, call->api, &api, &problem))
            problem_exit(problem.unavailable ? FC_EXIT_UNSURE : FC_EXIT_BAD_INPUT,
                         "an earlier call: %s", problem.message);
    free(shape.items);
}

/* One pinned case after given calls: there is nothing to generate and nothing to shrink. */
static void check_after_calls(const job *of, fc_results *results) {
    const subject *which = of->subject;
    const fc_shape *shape = &of->plan.pinned;
    assert(of->plan.settings.apis.items);
    fc_query query = {of->settings->skip, of->settings->count, of->plan.settings.apis.items[0]};
    check_shapes_parse(of);
    probe_result result = probe_run(&(probe_request){
        which, candidate_call(&which->vocabulary, &(candidate){*shape, query}), of->settings->after,
        probe_timeout(&which->vocabulary, shape->count), .describe = true});
    fc_check check = summary_begin(which, result.answered  ? NULL
                                          : result.trouble ? result.trouble
                                                           : "no case ran");
    check.cases = result.answered;
    check.failed = result.faults != 0;
    check.limited = !result.faults && result.limits;
    check.deepest = shape->count;
    if (result.fault) {
        diagnosis_complete_finding(which, result.fault, shape, &result.finding);
        KEEP_PUSH(*(check.failed ? &results->findings : &results->limits), result.finding);
        check.verdict = check.failed ? "fail" : "pass";
    }
    KEEP_PUSH(results->checks, check);
}

void check_subjects(const subject_list *subjects, const check_settings *settings,
                    fc_results *results) {
    job *jobs = keep_zeroed(subjects->count, sizeof *jobs);
    size_t count = plan_jobs(subjects, settings, jobs);
    if (!settings->after.count) {
        carry_out(jobs, count, results);
        return;
    }
    for (const job *each = jobs; each < jobs + count; each++) {
        if (each->unavailable)
            summary_add(each, NULL, 0, results);
        else
            check_after_calls(each, results);
    }
}

void check_against(const subject *base, const subject *head, const check_settings *settings,
                   fc_results *results) {
    job *pair = keep_zeroed(2, sizeof *pair);
    pair[0] = (job){.subject = head, .settings = settings, .base = &pair[1]};
    pair[1] = (job){.subject = base, .settings = settings};
    fc_problem problem;
    if (base->unavailable || head->unavailable) {
        pair[0].unavailable = head->unavailable;
        pair[1].unavailable = base->unavailable;
    } else if (!text_equal(base->family, head->family)) {
        problem_exit(FC_EXIT_BAD_INPUT,
                     "%s is a %s subject and %s a %s one; a gate needs two of one family",
                     base->name, base->family, head->name, head->family);
    } else if (!plan_job(&pair[0], base, &problem) || !plan_job(&pair[1], head, &problem)) {
        problem_exit_with(&problem);
    }
    for (size_t i = 0; i < 2; i++)
        if (pair[i].unavailable)
            summary_add(&pair[i], NULL, 0, results);
    if (!pair[0].unavailable && !pair[1].unavailable)
        carry_out(pair, 1, results);
}
