/* Depth rises in steps, and the cost of each step decides whether the next is affordable. */
#include "check/job.h"
#include "support/interrupt.h"
#include "support/memory.h"
#include "support/parallel.h"
#include <math.h>

typedef struct {
    job *job;
    size_t batch;
} task;

/* Of a step's deep patterns, which are alike from step to step. */
typedef struct {
    double depth;
    double mean_call, longest_call;
} step_cost;

static step_cost cost_of_step(const job *of, size_t step) {
    step_cost cost = {0};
    double spent = 0, cases = 0;
    for (size_t i = 0; i < of->plan.batches.count; i++) {
        const batch *part = &of->plan.batches.items[i];
        if (part->step != step || part->section != SECTION_DEEP)
            continue;
        cost.depth = (double)part->depth;
        cost.longest_call = fmax(cost.longest_call, of->results[i].longest_call);
        spent += of->results[i].spent;
        cases += (double)of->results[i].cases;
    }
    cost.mean_call = cases > 0 ? spent / cases : 0;
    return cost;
}

/* Expects growth in proportion to depth, or to its square where the last step grew much faster. */
static void foresee(job *self, size_t step) {
    /* Calls are timed by sampling, so a shorter one may be mere noise. */
    const double measurable = 0.02;
    for (size_t i = 0; i < self->plan.batches.count; i++)
        self->longest_call = fmax(self->longest_call, self->results[i].longest_call);
    step_cost last = cost_of_step(self, step - 1), before = cost_of_step(self, step - 2);
    if (last.depth == 0)
        return;
    double ratio = cost_of_step(self, step).depth / last.depth;
    bool steep =
        before.mean_call > 0 && last.mean_call / before.mean_call > 2.5 * last.depth / before.depth;
    double call = fmax(last.longest_call, last.mean_call);
    self->foreseen_call = call * ratio * (steep ? ratio : 1);
    double affordable = 1e-3 * (double)self->subject->vocabulary.effort.slowest_case_ms;
    if (call >= measurable && self->foreseen_call > affordable)
        self->stopped = true;
}

static void run_task(void *tasks, size_t index) {
    const task *which = (task *)tasks + index;
    job_run_batch(which->job, which->batch);
}

/* Whether that was a hang or only slowness, deeper stacks would show it again after a longer wait
 * each. They are worth it where the hang may be excused, or is a confirmed one, which is waited for
 * only briefly. */
static bool outlasted_patience(const job *of, size_t step) {
    if (step == 0 || of->hangs || of->base || of->settings->has_known_faults)
        return false;
    for (size_t i = 0; i < of->plan.batches.count; i++)
        FC_EACH (seen, of->results[i].sightings)
            if (of->plan.batches.items[i].step == step && seen->failure.fault == FC_HANG)
                return true;
    return false;
}

static void before_step(job *self, size_t step) {
    if (step >= self->plan.steps)
        return;
    self->stopped |= self->too_slow;
    if (step == 0)
        return;
    self->stopped |= outlasted_patience(self, step - 1);
    foresee(self, step);
}

void jobs_run(job *jobs, size_t count) {
    size_t steps = 0;
    for (size_t i = 0; i < count; i++)
        steps = fc_max(steps, jobs[i].plan.steps);
    for (size_t step = 0; step < steps && !interrupted(); step++) {
        FC_LIST(task) tasks = {0};
        for (job *each = jobs; each < jobs + count; each++) {
            before_step(each, step);
            if (each->base)
                before_step(each->base, step);
            for (size_t i = 0; i < each->plan.batches.count && !each->stopped; i++)
                if (each->plan.batches.items[i].step == step && job_runs_batch(each, i))
                    PUSH(tasks, (task){each, i});
        }
        parallel_for(keep_format("checking, step %zu of %zu", step + 1, steps), tasks.count,
                     run_task, tasks.items);
        free(tasks.items);
    }
}
