#include "supervisor/collect/generated/levels.h"
#include "protocol/baseline.h"
#include "protocol/records.h"
#include "supervisor/collect/generated/deaths.h"
#include "supervisor/collect/generated/job.h"
#include "supervisor/isolation/worker.h"
#include "supervisor/probe/probe.h"
#include "support/clock.h"
#include "support/interrupt.h"
#include "support/keep.h"
#include "support/parallel.h"
#include <math.h>
#include <stdatomic.h>
#include <unistd.h>

/* Running one batch, through crashes and hangs. */

/* Both are on the wall clock, and are INFINITY for a plan that is run whole. */
typedef struct {
    double pause;    /* After this, no further stack is begun. */
    double deadline; /* At this, even the one in hand is given up. */
} batch_time;

/* One side's stretch of one batch. */
typedef struct {
    job *job;
    size_t index;
    const batch *part;
    batch_result *result;
    int baseline;
    baseline_mode mode;
    batch_time time;
    size_t end;   /* The trial before which it stops. */
    size_t calls; /* If not 0, it goes on beyond that until one worker has made this many. */
    bool base_survived_a_death; /* So the baseline can no longer say which cases will die. */
    bool paused;
} runner;

static bool may_be_tolerated(const job *of) {
    return of->may_be_tolerated || of->settings->has_batch;
}

/* The full timeout is spent once for each subject. Deep stacks get less from the start, since a
 * hang that only they show is confirmed after shrinking. */
static double timeout_for(const runner *self) {
    const job *of = self->job;
    double full = probe_timeout(&of->subject->vocabulary, self->part->depth);
    double least = job_short_timeout(of, self->result->longest_call) + 4 * of->foreseen_call;
    if (of->hangs || self->result->has_hung)
        return least;
    bool gets_less = self->part->level > 0 && !of->subject->vocabulary.effort.ignores_cost;
    return fmax(least, gets_less ? full / 8 : full);
}

/* Shallow stacks must all be run for a check to pass. So there a slow subject may go on for as long
 * as its pace would end the batch within some minutes. */
static worker_allowance allowance_for(const runner *self) {
    const double longest_shallow_batch = 180, last_resort = 1200;
    const fc_effort *effort = &self->job->subject->vocabulary.effort;
    const check_settings *settings = self->job->settings;
    double usual =
        effort->ignores_cost ? last_resort : fmax(5, 0.02 * (double)effort->slowest_case_ms);
    if (settings->has_exhaustive || settings->has_batch || settings->shape || settings->seconds > 0)
        return (worker_allowance){INFINITY, 0, self->time.deadline};
    if (self->job->too_slow)
        return (worker_allowance){usual / 10 - self->result->spent, 0, INFINITY};
    double a_trial = self->part->level ? 0 : longest_shallow_batch / (double)self->part->trials;
    return (worker_allowance){usual - self->result->spent, a_trial, INFINITY};
}

static json_t *encode_request(const runner *self, const exclusion_set *exclusions) {
    json_t *request = json_pack("{s:s, s:o, s:o}", "request", "batch", "plan",
                                record_encode_plan(&self->job->plan.settings), "exclusions",
                                record_encode_exclusions(exclusions));
    wire_put_size(request, "batch", self->index);
    wire_put_size(request, "trial", self->result->next.trial);
    wire_put_size(request, "query", self->result->next.query);
    wire_put_size(request, "cell", self->result->next.cell);
    wire_put_size(request, "end", self->end);
    wire_put_size(request, "calls", self->calls);
    wire_put_size(request, "baseline", self->mode);
    wire_put_size(request, "trusts_baseline",
                  self->mode == BASELINE_READ && !self->base_survived_a_death);
    wire_put_size(request, "by_class", self->job->settings->has_known_faults);
    if (isfinite(self->time.pause))
        json_object_set_new(request, "seconds", json_real(self->time.pause - clock_wall_seconds()));
    return request;
}

/* `context` has all that the failures of one worker have in common. */
static void add_tally(runner *self, const tally *counted, worker_cost cost, batch_failure context) {
    batch_result *result = self->result;
    result->cases += counted->cases;
    result->failed += counted->failed;
    result->limited += counted->limited;
    result->unmatched += counted->unmatched;
    result->excluded += counted->excluded;
    result->unjudged += counted->unjudged;
    result->overflowed |= counted->overflowed;
    result->deepest = fc_max(result->deepest, counted->deepest);
    result->spent += cost.spent;
    result->longest_call = fmax(result->longest_call, cost.longest_call);
    for (size_t i = 0; i < fc_min(counted->failure_count, MOST_FAILURES); i++) {
        context.failure = counted->failures[i];
        size_t at = context.failure.evidence;
        context.evidence =
            at && at < EVIDENCE_BYTES
                ? keep_format("%.*s", (int)(EVIDENCE_BYTES - at), counted->evidence + at - 1)
                : NULL;
        KEEP_PUSH(result->failures, context);
    }
}

/* Enters the death in the baseline, or returns what the base did there. */
static baseline_cell settle_with_baseline(runner *self, size_t cell, const fc_outcome *death) {
    baseline_cell base = {0};
    if (!self->mode)
        return base;
    baseline_cell *cells = baseline_map(self->baseline);
    if (self->mode == BASELINE_WRITE)
        baseline_note(&cells[cell], death);
    else
        base = cells[cell];
    baseline_unmap(cells);
    self->result->unmatched += self->mode == BASELINE_READ && !base.ran;
    self->base_survived_a_death |= baseline_survived(&base);
    return base;
}

/* Notes the case that the worker died on, and moves past it. */
static void add_death(runner *self, const worker_reply *reply, const shared_memory *shared,
                      batch_failure context) {
    batch_result *result = self->result;
    const fc_vocabulary *vocabulary = self->job->plan.vocabulary;
    trial made = {0};
    plan_trial(&self->job->plan, self->index, reply->trial, &made);
    size_t queries = made.queries.count;
    batch_cursor fatal = {reply->trial, fc_min(shared->first_query + reply->query, queries - 1),
                          shared->first_cell};
    fc_outcome death = {.fault = reply->fault};
    baseline_cell base = settle_with_baseline(self, fatal.cell + fatal.query, &death);
    failure seen = {.trial = fatal.trial,
                    .query = fatal.query,
                    .calls_before = shared->tally.cases,
                    .fault = reply->fault,
                    .status = baseline_status(&base, &death),
                    .base = baseline_verdict(&base)};
    failure copies[FAILURE_MOST_SIGNATURES];
    failure_stack stack =
        failure_stack_of(vocabulary, &made.shape, made.queries.items[fatal.query]);
    context.detail = reply->detail;
    for (size_t i = 0,
                count = failure_sign(vocabulary, &seen, &stack, made.queries.items[fatal.query],
                                     self->job->settings->has_known_faults, copies);
         i < count; i++) {
        context.failure = copies[i];
        KEEP_PUSH(result->failures, context);
    }
    plan_trial_free(&made);
    result->cases++;
    result->failed++;
    result->has_hung |= reply->fault == FC_HANG;
    if (reply->fault == FC_HANG && context.timeout >= PROBE_TIMEOUT)
        self->job->hangs = true;

    result->next = fatal.query + 1 < queries
                       ? (batch_cursor){fatal.trial, fatal.query + 1, fatal.cell}
                       : (batch_cursor){fatal.trial + 1, 0, fatal.cell + queries};
    deaths_add(self->job, self->index, context.start, fatal, reply->fault, seen.calls_before);
    if (deaths_are_too_many(result->deaths, may_be_tolerated(self->job)) &&
        result->next.trial < self->end)
        result->cut = BATCH_CRASH_LIMIT_REACHED;
}

static void add_trouble(runner *self, const worker_reply *reply, const shared_memory *shared) {
    batch_result *result = self->result;
    if (shared && shared->trial > result->next.trial)
        result->next = (batch_cursor){shared->trial, 0, shared->first_cell};
    self->paused = interrupt_seen() || clock_wall_seconds() >= self->time.deadline;
    if (self->paused)
        return;
    result->cut = reply->over_allowance ? BATCH_TOO_SLOW : BATCH_TROUBLE;
    /* A subject that is too slow for a long history of calls may yet afford deep stacks. */
    self->job->too_slow |= reply->over_allowance && self->part->section != SECTION_LONG_LIFE;
    if (!reply->over_allowance)
        result->trouble = keep_string(reply->trouble.message);
}

static void add_reply(runner *self, const json_t *reply) {
    const json_t *figures = json_object_get(reply, "figures");
    for (size_t i = 0; i < json_array_size(figures); i++)
        KEEP_PUSH(self->result->figures, record_decode_figure(json_array_get(figures, i)));
    self->job->hung_stacks += wire_get_size(reply, "hung");
    self->result->next =
        (batch_cursor){wire_get_size(reply, "trial"), 0, wire_get_size(reply, "cell")};
}

/* Returns whether the worker lived to reply. */
static bool run_worker(runner *self) {
    worker_reply reply = {.status = WORKER_TROUBLE};
    worker *running = worker_start(self->job->subject,
                                   &(worker_options){.baseline = self->baseline}, &reply.trouble);
    if (!running) {
        add_trouble(self, &reply, NULL);
        return false;
    }
    batch_failure context = {.batch = self->index,
                             .start = self->result->next,
                             .exclusions = deaths_exclusions(self->result->deaths),
                             .timeout = timeout_for(self)};
    self->result->workers++;
    worker_allow(running, allowance_for(self));
    reply = worker_call(running, encode_request(self, &context.exclusions), context.timeout);
    worker_cost cost = worker_cost_so_far(running);
    cost.spent -= reply.status == WORKER_DIED && reply.fault == FC_HANG ? context.timeout : 0;
    const shared_memory *shared = worker_halt(running);
    add_tally(self, &shared->tally, cost, context);
    if (reply.status == WORKER_REPLIED)
        add_reply(self, reply.message);
    else if (reply.status == WORKER_TROUBLE)
        add_trouble(self, &reply, shared);
    else
        add_death(self, &reply, shared, context);
    json_decref(reply.message);
    worker_stop(running);
    return reply.status == WORKER_REPLIED;
}

/* A tool that hangs on a pack may hang on each of its parts, and every one is waited for. */
static bool has_hung_too_often(const job *of) {
    enum { TOLERATED_TIMES_AS_MANY = 6 };
    size_t most = of->subject->vocabulary.effort.most_hung_stacks;
    return most && of->hung_stacks >= most * (may_be_tolerated(of) ? TOLERATED_TIMES_AS_MANY : 1);
}

static void run_to_end(runner *self) {
    batch_result *result = self->result;
    while (result->next.trial < self->end && !result->cut && !self->paused) {
        if (has_hung_too_often(self->job))
            result->cut = BATCH_CRASH_LIMIT_REACHED;
        else
            run_worker(self);
        self->paused |= clock_wall_seconds() >= self->time.pause;
    }
}

/* A batch that is there for its long history, and took several workers, runs again in one, without
 * the cases that die. Only its failures count, since its cases have been counted. */
static void rebuild_history(runner *self) {
    enum { MOST_ATTEMPTS = 24 };
    batch_result *result = self->result, first = *result;
    runner again = *self;
    again.time.pause = INFINITY;
    again.calls = first.cases + first.excluded;
    bool built = false;
    for (size_t i = 0; i < MOST_ATTEMPTS && !built && !result->cut && !again.paused; i++) {
        result->next = (batch_cursor){0};
        result->cases = result->failed = 0;
        result->spent = 0;
        built = run_worker(&again);
    }

    first.lacks_history = !built;
    first.failed = fc_max(first.failed, fc_min(result->failed, first.cases));
    first.failures = result->failures;
    first.overflowed = result->overflowed;
    first.deaths = result->deaths;
    *result = first;
}

static void skip_the_rest(runner *self) {
    batch_result *result = self->result;
    trial left = {0};
    for (batch_cursor at = result->next; at.trial < self->part->trials; at.trial++, at.query = 0) {
        plan_trial(&self->job->plan, self->index, at.trial, &left);
        result->skipped += left.queries.count - at.query;
    }
    plan_trial_free(&left);
}

static void run_side(runner self) {
    self.part = &self.job->plan.batches.items[self.index];
    batch_result *result = self.result = &self.job->results[self.index];
    if (result->finished)
        return;
    result->begun = true;
    run_to_end(&self);
    result->finished = result->cut || result->next.trial >= self.part->trials;
    if (result->cut)
        skip_the_rest(&self);
    else if (result->finished && result->workers > 1 && plan_builds_history(self.part))
        rebuild_history(&self);
}

/* Runs a batch on from where it last paused, on the base first if there is one. It starts a new
 * worker after each death. */
static void batch_run(job *self, size_t index, batch_time time) {
    const batch *part = &self->plan.batches.items[index];
    runner head = {self, index, .time = time, .end = part->trials};
    if (self->base_job) {
        runner base = head;
        base.job = self->base_job;
        base.baseline = head.baseline = baseline_create();
        base.mode = BASELINE_WRITE;
        head.mode = BASELINE_READ;
        /* The base gets half of the time, and the head then runs as far as it came. */
        base.time.pause = (time.pause + clock_wall_seconds()) / 2;
        const batch_result *led = &self->base_job->results[index];
        if (part->level < self->base_job->levels_allowed)
            run_side(base);
        if (led->begun && !led->finished) {
            head.end = led->next.trial;
            head.time.pause = INFINITY;
        }
    }
    run_side(head);
    if (self->base_job)
        close(head.baseline);
}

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
    const fc_effort *effort = &self->subject->vocabulary.effort;
    double affordable = 1e-3 * (double)effort->slowest_case_ms;
    if (!effort->ignores_cost && call >= measurable && self->foreseen_call > affordable)
        self->levels_allowed = level;
}

/* Whether that was a hang or only slowness, deeper stacks would show it again after a longer wait
 * each. They are worth it where the hang may be excused, or is a confirmed one, which is waited for
 * only briefly. */
static bool timed_out(const job *of, size_t level) {
    if (level == 0 || of->hangs || of->may_be_tolerated)
        return false;
    for (size_t i = 0; i < of->plan.batches.count; i++)
        FC_EACH (seen, of->results[i].failures)
            if (of->plan.batches.items[i].level == level && seen->failure.fault == FC_HANG)
                return true;
    return false;
}

static void before_level(job *self, size_t level) {
    if (level == 0 || level >= self->levels_allowed)
        return;
    if (self->too_slow || timed_out(self, level - 1))
        self->levels_allowed = level;
    foresee(self, level);
}

typedef struct {
    job *job;
    size_t batch;
} task;

/* With --time, each batch that is not finished gets an equal part of what is left, round after
 * round. So the cases that have been run at any moment are a sample of the whole plan. */
typedef struct {
    FC_LIST(task) tasks; /* Those that are run at once. */
    double deadline;
    atomic_size_t waiting; /* For their turn in this round, these and deeper ones. */
    bool is_urgent;        /* These may take all the time that there is. */
} schedule;

static void run_task(void *context, size_t index) {
    schedule *self = context;
    double now = clock_wall_seconds(), turns = (double)self->waiting-- / (double)parallel_lanes();
    double pause =
        self->is_urgent || turns < 1 ? self->deadline : now + (self->deadline - now) / turns;
    if (now < self->deadline)
        batch_run(self->tasks.items[index].job, self->tasks.items[index].batch,
                  (batch_time){pause, self->deadline});
}

static bool is_due(const job *of, size_t index) {
    return job_runs_batch(of, index) && !of->results[index].finished &&
           of->plan.batches.items[index].level < of->levels_allowed;
}

static bool has_every_kind(const batch *part) {
    return part->section == SECTION_KINDS && !part->api;
}

static void run_level(schedule *self, job *jobs, size_t count, size_t level, const char *label) {
    self->tasks.count = 0;
    for (job *each = jobs; each < jobs + count; each++)
        for (size_t i = 0; i < each->plan.batches.count; i++) {
            const batch *part = &each->plan.batches.items[i];
            if (is_due(each, i) && part->level == level && has_every_kind(part) == self->is_urgent)
                PUSH(self->tasks, (task){each, i});
        }
    parallel_for(label, self->tasks.count, run_task, self);
}

static size_t count_due(const job *jobs, size_t count) {
    size_t due = 0;
    for (const job *each = jobs; each < jobs + count; each++)
        for (size_t i = 0; i < each->plan.batches.count; i++)
            due += is_due(each, i);
    return due;
}

static bool may_go_on(const schedule *self) {
    return !interrupt_seen() && clock_wall_seconds() < self->deadline;
}

static void forget_deaths(job *self) {
    for (size_t i = 0; self && i < self->plan.batches.count; i++) {
        deaths_free(self->results[i].deaths);
        self->results[i].deaths = NULL;
    }
}

void levels_run(job *jobs, size_t count) {
    size_t levels = 0;
    for (size_t i = 0; i < count; i++)
        levels = fc_max(levels, jobs[i].plan.levels);
    double seconds = count ? jobs->settings->seconds : 0;
    schedule self = {.deadline = seconds > 0 ? clock_wall_seconds() + seconds : INFINITY,
                     .waiting = count,
                     .is_urgent = true};
    run_level(&self, jobs, count, 0, "checking each kind");
    self.is_urgent = false;
    for (size_t round = 0; may_go_on(&self); round++) {
        self.waiting = count_due(jobs, count);
        if (self.waiting == 0)
            break;
        for (size_t level = 0; level < levels && may_go_on(&self); level++) {
            for (job *each = jobs; round == 0 && each < jobs + count; each++) {
                before_level(each, level);
                if (each->base_job)
                    before_level(each->base_job, level);
            }
            run_level(&self, jobs, count, level,
                      keep_format("checking, depth level %zu of %zu", level + 1, levels));
        }
    }
    free(self.tasks.items);
    for (job *each = jobs; each < jobs + count; each++) {
        forget_deaths(each);
        forget_deaths(each->base_job);
    }
}
