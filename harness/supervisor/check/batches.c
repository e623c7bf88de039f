#include "supervisor/check/batches.h"
#include "core/shapes/vocabulary.h"
#include "protocol/baseline.h"
#include "protocol/records.h"
#include "protocol/wire.h"
#include "supervisor/check/probe.h"
#include "supervisor/isolation/worker.h"
#include "support/interrupt.h"
#include "support/keep.h"
#include <math.h>
#include <unistd.h>

/* Each death costs a process and each hang a wait, so a batch gives up after a few that are like an
 * earlier one. It persists where the death may be excused, and so could hide another fault. */
enum {
    DEATHS_A_STACK = 2,
    MOST_CRASHES = 6,
    MOST_EXCUSED_CRASHES = 300,
    MOST_HANGS = 2,
    MOST_EXCUSED_HANGS = 10
};

typedef struct {
    job *job;
    size_t index;
    const batch *part;
    batch_result *result;
    int baseline;
    baseline_mode mode;
    size_t trial, query, cell; /* Where the next worker begins. */
    size_t crashes, hangs, deaths_here;
} runner;

/* The full timeout is spent once for each subject. Deep stacks get less from the start, since a
 * hang that only they show is confirmed after shrinking. */
static double timeout_for(const runner *self) {
    const job *of = self->job;
    double full = probe_timeout(&of->subject->vocabulary, self->part->depth);
    double least = job_short_timeout(of, self->result->longest_call) + 4 * of->foreseen_call;
    if (of->hangs || self->hangs)
        return least;
    return fmax(least, self->part->level > 0 ? full / 8 : full);
}

static double allowance_for(const runner *self) {
    const check_settings *settings = self->job->settings;
    double usual = fmax(5, 0.02 * (double)self->job->subject->vocabulary.effort.slowest_case_ms);
    if (settings->has_exhaustive || settings->has_batch || settings->shape)
        return INFINITY;
    return (self->job->too_slow ? usual / 10 : usual) - self->result->spent;
}

static json_t *encode_request(const runner *self) {
    json_t *request = json_pack("{s:s, s:o}", "request", "batch", "plan",
                                record_encode_plan(&self->job->plan.settings));
    wire_put_size(request, "batch", self->index);
    wire_put_size(request, "trial", self->trial);
    wire_put_size(request, "query", self->query);
    wire_put_size(request, "cell", self->cell);
    wire_put_size(request, "baseline", self->mode);
    return request;
}

static void add_failure(runner *self, failure seen, double timeout) {
    KEEP_PUSH(self->result->failures,
              (batch_failure){seen, self->index, self->trial, self->query, timeout});
}

static void add_tally(runner *self, const tally *counted, worker_cost cost, double timeout) {
    batch_result *result = self->result;
    result->cases += counted->cases;
    result->failed += counted->failed;
    result->limited += counted->limited;
    result->unmatched += counted->unmatched;
    result->deepest = fc_max(result->deepest, counted->deepest);
    result->spent += cost.spent;
    result->longest_call = fmax(result->longest_call, cost.longest_call);
    for (size_t i = 0; i < fc_min(counted->failure_count, MOST_FAILURES); i++)
        add_failure(self, counted->failures[i], timeout);
}

/* Enters the death in the baseline, or looks there for the base's. */
static baseline_cell settle_with_baseline(runner *self, size_t cell, fc_fault fault) {
    if (!self->mode)
        return 0;
    baseline_cell *cells = baseline_map(self->baseline),
                  base = self->mode == BASELINE_READ ? cells[cell] : 0;
    if (self->mode == BASELINE_WRITE)
        cells[cell] |= fc_fault_bit(FC_NO_FAULT) | fc_fault_bit(fault);
    baseline_unmap(cells);
    self->result->unmatched += self->mode == BASELINE_READ && !base;
    return base;
}

static bool has_died_enough(runner *self, const failure *death) {
    bool excusable = self->mode || self->job->settings->has_known_faults, seen = false;
    FC_EACH (earlier, self->result->failures)
        seen |= earlier->failure.signature == death->signature;
    self->crashes += seen && death->fault != FC_HANG;
    self->hangs += death->fault == FC_HANG;
    return self->crashes >= (excusable ? MOST_EXCUSED_CRASHES : MOST_CRASHES) ||
           self->hangs >= (excusable ? MOST_EXCUSED_HANGS : MOST_HANGS);
}

/* Notes the case that the worker died on, and moves past it. Returns whether to go on. */
static bool add_death(runner *self, const worker_reply *reply, const shared_memory *shared,
                      double timeout) {
    trial fatal = {0};
    plan_trial(&self->job->plan, self->index, reply->trial, &fatal);
    bool same_stack = reply->trial == self->trial;
    size_t queries = fatal.queries.count;
    size_t query = fc_min(reply->query + (same_stack ? self->query : 0), queries - 1);
    baseline_cell base = settle_with_baseline(self, shared->first_cell + query, reply->fault);
    failure_status status = base & fc_fault_bit(reply->fault) ? FAILURE_SHARED : FAILURE_NEW;
    failure death = {failure_signature(&self->job->subject->vocabulary, &fatal.shape,
                                       fatal.queries.items[query].api, reply->fault, status, base),
                     reply->trial,
                     query,
                     fatal.shape.count,
                     shared->tally.cases,
                     reply->fault,
                     status};
    bool enough = has_died_enough(self, &death);
    add_failure(self, death, timeout);
    plan_trial_free(&fatal);
    self->result->cases++;
    self->result->failed++;
    if (reply->fault == FC_HANG && timeout >= PROBE_TIMEOUT)
        self->job->hangs = true;

    self->deaths_here = same_stack ? self->deaths_here + 1 : 1;
    self->trial = reply->trial;
    self->query = query + 1;
    self->cell = shared->first_cell;
    if (self->query == queries || self->deaths_here == DEATHS_A_STACK || reply->fault == FC_HANG) {
        self->result->skipped += queries - self->query;
        self->result->too_deadly |= self->query < queries;
        self->trial++;
        self->query = self->deaths_here = 0;
        self->cell += queries;
    }
    return !enough;
}

static void skip_the_rest(runner *self) {
    trial left = {0};
    for (; self->trial < self->part->trials; self->trial++, self->query = 0) {
        plan_trial(&self->job->plan, self->index, self->trial, &left);
        self->result->skipped += left.queries.count - self->query;
    }
    plan_trial_free(&left);
}

static void add_trouble(runner *self, const worker_reply *reply, const shared_memory *shared) {
    if (reply->over_allowance)
        self->job->too_slow = self->result->too_slow = true;
    else if (!interrupt_seen())
        self->result->trouble = keep_string(reply->trouble.message);
    if (shared && shared->trial > self->trial) {
        self->trial = shared->trial;
        self->query = 0;
    }
}

/* Returns whether another worker should carry on. */
static bool run_worker(runner *self) {
    worker_reply reply = {.status = WORKER_TROUBLE};
    worker *running = worker_start(self->job->subject,
                                   &(worker_options){.baseline = self->baseline}, &reply.trouble);
    if (!running) {
        add_trouble(self, &reply, NULL);
        return false;
    }
    double timeout = timeout_for(self);
    worker_allow(running, allowance_for(self));
    reply = worker_call(running, encode_request(self), timeout);
    worker_cost cost = worker_cost_so_far(running);
    cost.spent -= reply.status == WORKER_DIED && reply.fault == FC_HANG ? timeout : 0;
    const shared_memory *shared = worker_halt(running);
    add_tally(self, &shared->tally, cost, timeout);
    const json_t *figures = json_object_get(reply.message, "figures");
    for (size_t i = 0; i < json_array_size(figures); i++)
        KEEP_PUSH(self->result->figures, record_decode_figure(json_array_get(figures, i)));
    bool go_on = false;
    if (reply.status == WORKER_REPLIED)
        self->trial = self->part->trials;
    else if (reply.status == WORKER_TROUBLE)
        add_trouble(self, &reply, shared);
    else if (!(go_on = add_death(self, &reply, shared, timeout) && allowance_for(self) > 0))
        self->result->too_deadly = true;
    json_decref(reply.message);
    worker_stop(running);
    return go_on;
}

static void run_side(job *of, size_t index, int baseline, baseline_mode mode) {
    runner self = {of,   index,     &of->plan.batches.items[index], &of->results[index], baseline,
                   mode, .trial = 0};
    self.result->begun = true;
    while (self.trial < self.part->trials && run_worker(&self)) {
    }
    if (!interrupt_seen())
        skip_the_rest(&self);
}

void batch_run(job *self, size_t index) {
    if (!self->base) {
        run_side(self, index, 0, BASELINE_NONE);
        return;
    }
    int baseline = baseline_create();
    if (!self->base->stopped)
        run_side(self->base, index, baseline, BASELINE_WRITE);
    run_side(self, index, baseline, BASELINE_READ);
    close(baseline);
}
