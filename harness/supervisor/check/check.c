/* The course of a check: plan, run, triage, summarise. */
#include "supervisor/check/check.h"
#include "core/generate/packs.h"
#include "core/shapes/shapes.h"
#include "core/shapes/vocabulary.h"
#include "supervisor/check/grouping.h"
#include "supervisor/check/summary.h"
#include "supervisor/collect/generated/levels.h"
#include "supervisor/results/combine.h"
#include "support/interrupt.h"
#include "support/keep.h"
#include "support/parallel.h"
#include "support/problem.h"
#include "support/text.h"
#include <assert.h>

typedef FC_LIST(bucket) bucket_list;

/* Makes the job unavailable if it cannot be planned. Returns false if the settings were at fault.
 */
static bool plan_job(job *self, fc_problem *problem) {
    self->unavailable = self->subject->unavailable;
    if (self->unavailable || job_plan(self, problem))
        return true;
    self->plan = (check_plan){0};
    self->unavailable = keep_string(problem->message);
    return problem->unavailable;
}

bool check_settings_suit(const subject *which, const check_settings *settings,
                         fc_problem *problem) {
    return plan_job(&(job){.subject = which, .settings = settings}, problem);
}

/* A shape or kind of one family need not suit the subjects of another that a * brought in. */
static size_t plan_jobs(const subject_list *subjects, const check_settings *settings, job *jobs) {
    size_t count = 0, runnable = 0;
    fc_problem problem, first_refusal = {0};
    FC_EACH (which, *subjects) {
        jobs[count] = (job){.subject = *which, .settings = settings};
        if (plan_job(&jobs[count], &problem)) {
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

/* What a pack shows beyond one wrong frame is that frame's doing, so the part speaks for it. */
static bool shows_in_a_part(const job *of, const batch_failure *seen) {
    const failure *whole = &seen->failure;
    size_t parts = packs_parts_after(&of->plan, &of->plan.batches.items[seen->batch], whole->trial);
    for (size_t i = 0; parts && i < of->results[seen->batch].failures.count; i++) {
        const failure *part = &of->results[seen->batch].failures.items[i].failure;
        if (part->trial > whole->trial && part->trial <= whole->trial + parts &&
            part->status == whole->status &&
            (part->fault == whole->fault || (fc_fault_is(part->fault, FC_CLASS_WRONG_ANSWER) &&
                                             fc_fault_is(whole->fault, FC_CLASS_WRONG_ANSWER))))
            return true;
    }
    return false;
}

static void add_buckets(const job *of, bucket_list *buckets) {
    for (fc_fault fault = 0; fault < FC_FAULT_COUNT; fault++) {
        bucket made = {.job = of, .fault = fault};
        for (size_t i = 0; i < of->plan.batches.count; i++)
            FC_EACH (seen, of->results[i].failures)
                if (seen->failure.fault == fault && !shows_in_a_part(of, seen))
                    KEEP_PUSH(made.failures, *seen);
        if (made.failures.count)
            KEEP_PUSH(*buckets, made);
    }
}

static void triage_one(void *buckets, size_t index) {
    triage_bucket((bucket *)buckets + index);
}

/* A gate's further jobs add to the check of its first. */
static void add_summary(const job *of, const bucket *buckets, size_t count, fc_results *results) {
    if (of->scope == JOB_COMMON) {
        summary_add(of, buckets, count, results);
        return;
    }
    fc_results more = {0};
    summary_add(of, buckets, count, &more);
    if (more.checks.items[0].cases || more.gaps.count)
        results_add_shard(results, &more);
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
        bucket *own = end > first ? buckets.items + first : NULL;
        grouping_apply(own, end - first);
        add_summary(&jobs[i], own, end - first, results);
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
    fc_shape built = shape_copy(&of->plan.pinned), *shape = &built;
    FC_EACH (choice, of->plan.built_with)
        PUSH(built, *choice);
    keep_block(built.items);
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
    check.deepest = of->plan.pinned.count;
    if (result.fault) {
        diagnosis_complete_finding(which, result.fault, shape, &result.finding);
        KEEP_PUSH(*(check.failed ? &results->findings : &results->limits), result.finding);
        check.verdict = check.failed ? FC_FAIL : FC_PASS;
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
    if (!base->unavailable && !head->unavailable && !text_equal(base->family, head->family))
        problem_exit(FC_EXIT_BAD_INPUT,
                     "%s is a %s subject and %s a %s one; a gate needs two of one family",
                     base->name, base->family, head->name, head->family);
    const job_scope scopes[] = {JOB_COMMON, JOB_NEW_APIS, JOB_NEW_KINDS};
    job *jobs = keep_zeroed(FC_COUNT(scopes) + 1, sizeof *jobs), *of_base = &jobs[FC_COUNT(scopes)];
    *of_base =
        (job){base, settings, .partner = head, .is_base = true, .unavailable = base->unavailable};
    jobs[0] =
        (job){head, settings, .partner = base, .base = of_base, .unavailable = head->unavailable};
    fc_problem problem;
    if (!base->unavailable && !head->unavailable &&
        (!plan_job(jobs, &problem) || !plan_job(of_base, &problem)))
        problem_exit_with(&problem);
    if (jobs->unavailable)
        summary_add(jobs, NULL, 0, results);
    if (of_base->unavailable)
        summary_add(of_base, NULL, 0, results);
    if (jobs->unavailable || of_base->unavailable)
        return;
    size_t count = 1;
    for (size_t i = 1; i < FC_COUNT(scopes) && !settings->has_batch; i++) {
        jobs[count] = (job){head, settings, .partner = base, .scope = scopes[i]};
        count += job_plan(&jobs[count], &problem);
    }
    carry_out(jobs, count, results);
}
