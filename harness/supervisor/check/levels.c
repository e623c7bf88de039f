#include "supervisor/check/levels.h"
#include "supervisor/check/batches.h"
#include "support/interrupt.h"
#include "support/keep.h"
#include "support/parallel.h"
#include <math.h>

typedef struct {
    job *job;
    size_t batch;
} task;

/* Of a level's deep patterns, which are alike from level to level. */
typedef struct {
    double depth;
    double mean_call, longest_call;
} level_cost;

static level_cost cost_of_level(const job *of, size_t level) {
    level_cost cost = {0};
    double spent = 0, cases = 0;
    for (size_t i = 0; i < of->plan.batches.count; i++) {
        const batch *part = &of->plan.batches.items[i];
        if (part->level != level || part->section != SECTION_DEEP)
            continue;
        cost.depth = (double)part->depth;
        cost.longest_call = fmax(cost.longest_call, of->results[i].longest_call);
        spent += of->results[i].spent;
        cases += (double)of->results[i].cases;
    }
    cost.mean_call = cases > 0 ? spent / cases : 0;
    return cost;
}

/* Expects growth in proportion to depth, or to its square where the last level grew much faster. */
static void foresee(job *self, size_t level) {
    /* Calls are timed by sampling, so a shorter one may be mere noise. */
    const double measurable = 0.02;
    for (size_t i = 0; i < self->plan.batches.count; i++)
        self->longest_call = fmax(self->longest_call, self->results[i].longest_call);
    level_cost last = cost_of_level(self, level - 1), before = cost_of_level(self, level - 2);
    if (last.depth == 0)
        return;
    double ratio = cost_of_level(self, level).depth / last.depth;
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
    batch_run(which->job, which->batch);
}

/* Whether that was a hang or only slowness, deeper stacks would show it again after a longer wait
 * each. They are worth it where the hang may be excused, or is a confirmed one, which is waited for
 * only briefly. */
static bool timed_out(const job *of, size_t level) {
    if (level == 0 || of->hangs || of->base || of->settings->has_known_faults)
        return false;
    for (size_t i = 0; i < of->plan.batches.count; i++)
        FC_EACH (seen, of->results[i].failures)
            if (of->plan.batches.items[i].level == level && seen->failure.fault == FC_HANG)
                return true;
    return false;
}

static void before_level(job *self, size_t level) {
    if (level >= self->plan.levels)
        return;
    self->stopped |= self->too_slow;
    if (level == 0)
        return;
    self->stopped |= timed_out(self, level - 1);
    foresee(self, level);
}

void levels_run(job *jobs, size_t count) {
    size_t levels = 0;
    for (size_t i = 0; i < count; i++)
        levels = fc_max(levels, jobs[i].plan.levels);
    for (size_t level = 0; level < levels && !interrupt_seen(); level++) {
        FC_LIST(task) tasks = {0};
        for (job *each = jobs; each < jobs + count; each++) {
            before_level(each, level);
            if (each->base)
                before_level(each->base, level);
            for (size_t i = 0; i < each->plan.batches.count && !each->stopped; i++)
                if (each->plan.batches.items[i].level == level && job_runs_batch(each, i))
                    PUSH(tasks, (task){each, i});
        }
        parallel_for(keep_format("checking, depth level %zu of %zu", level + 1, levels),
                     tasks.count, run_task, tasks.items);
        free(tasks.items);
    }
}
