/* The request that runs a batch of a plan, counting into the shared tally. */
#include "core/shapes/shapes.h"
#include "protocol/baseline.h"
#include "protocol/records.h"
#include "protocol/wire.h"
#include "stacks/guard.h"
#include "support/keep.h"
#include "support/problem.h"
#include "worker/serve.h"
#include <string.h>

typedef struct {
    fc_driver driver;
    const worker_session *session;
    tally *tally;
    trial trial;
    size_t first_query; /* The queries before it were put to a worker that died. */
    bool ordered;
    /* One more than the last such query, as it may come again. */
    size_t counted, counted_failed, counted_limited;
    uint32_t *noted; /* For each API and status, the faults that the trial showed. */
    baseline_mode mode;
    baseline_cell *cells; /* The trial's. */
    json_t *figures;
} batch_driver;

static bool next_order(fc_driver *driver, fc_order *order) {
    batch_driver *self = (batch_driver *)driver;
    const query_list *queries = &self->trial.queries;
    *order = (fc_order){.action = FC_ASK,
                        .queries = queries->items + self->first_query,
                        .query_count = queries->count - self->first_query};
    return self->ordered = !self->ordered;
}

static void note_failure(batch_driver *self, size_t query, fc_fault fault, failure_status status,
                         bool matched) {
    const fc_vocabulary *vocabulary = &self->session->methods.vocabulary;
    size_t api = self->trial.queries.items[query].api;
    uint32_t *noted = &self->noted[api * FAILURE_STATUSES + status];
    if (*noted & fc_fault_bit(fault))
        return;
    *noted |= fc_fault_bit(fault);
    uint64_t signature =
        failure_signature(vocabulary, &self->trial.shape, api, fault, status, matched);
    failure seen = {signature,
                    worker_shared->trial,
                    query,
                    self->trial.shape.count,
                    self->tally->cases - 1,
                    fault,
                    status};
    size_t slot = 0;
    while (slot < self->tally->failure_count && self->tally->failures[slot].signature != signature)
        slot++;
    if (slot == self->tally->failure_count && slot < MOST_FAILURES) {
        self->tally->failures[slot] = seen;
        self->tally->failure_count++;
    } else if (slot < MOST_FAILURES && seen.depth < self->tally->failures[slot].depth) {
        self->tally->failures[slot] = seen;
    }
}

static void count_wrong(batch_driver *self, size_t query, const fc_outcome *outcome) {
    baseline_cell base = self->mode == BASELINE_READ ? self->cells[query] : 0;
    if (!outcome->limit && self->counted_failed != query + 1) {
        self->tally->failed++;
        self->tally->limited -= self->counted_limited == query + 1;
    } else if (self->counted_failed != query + 1 && self->counted_limited != query + 1) {
        self->tally->limited++;
    }
    *(outcome->limit ? &self->counted_limited : &self->counted_failed) = query + 1;
    failure_status status = outcome->limit                        ? FAILURE_LIMIT
                            : base & fc_fault_bit(outcome->fault) ? FAILURE_SHARED
                                                                  : FAILURE_NEW;
    /* In a gate, the query that it repeats may be one that the base fails too. */
    if (!outcome->is_repeat || (self->mode == BASELINE_READ && status == FAILURE_NEW))
        note_failure(self, query, outcome->fault, status, base != 0);
}

static void answered(fc_driver *driver, const fc_outcome *outcome) {
    batch_driver *self = (batch_driver *)driver;
    size_t query = self->first_query + outcome->index;
    if (self->counted != query + 1) {
        self->tally->cases++;
        self->tally->unmatched += self->mode == BASELINE_READ && !self->cells[query];
    }
    self->counted = query + 1;
    if (self->mode == BASELINE_WRITE)
        self->cells[query] |=
            fc_fault_bit(FC_NO_FAULT) | (outcome->limit ? 0 : fc_fault_bit(outcome->fault));
    if (outcome->fault)
        count_wrong(self, query, outcome);
}

static void measured(fc_driver *driver, size_t query_index, const fc_figure *figure) {
    batch_driver *self = (batch_driver *)driver;
    size_t api = self->trial.queries.items[self->first_query + query_index].api;
    fc_figure named = *figure;
    named.api = self->session->methods.vocabulary.apis[api].name;
    json_array_append_new(self->figures, record_encode_figure(&named));
}

static bool run_trial(batch_driver *self, fc_problem *problem) {
    const fc_vocabulary *vocabulary = &self->session->methods.vocabulary;
    memset(self->noted, 0, vocabulary->api_count * FAILURE_STATUSES * sizeof *self->noted);
    self->ordered = false;
    self->counted = self->counted_failed = self->counted_limited = 0;
    if (!methods_ask(&self->session->methods, self->trial.queries.items[0].api, &self->trial.shape,
                     &self->driver, problem)) {
        char *shape = shape_format(vocabulary, &self->trial.shape);
        problem_at(problem, "cannot build '%.200s'", shape);
        free(shape);
        return false;
    }
    if (self->counted)
        self->tally->deepest = fc_max(self->tally->deepest, self->trial.shape.count);
    return true;
}

json_t *serve_batch(worker_session *session, const json_t *request, fc_problem *problem) {
    const fc_vocabulary *vocabulary = &session->methods.vocabulary;
    plan_settings settings = record_decode_plan(json_object_get(request, "plan"));
    check_plan whole;
    if (!plan_make(vocabulary, &settings, &whole, problem))
        return NULL;
    size_t index = wire_get_size(request, "batch");
    const batch *part = &whole.batches.items[index];
    if (part->section == SECTION_EXHAUSTIVE || part->section == SECTION_LONG_LIFE)
        guard_narrow();
    batch_driver self = {
        .driver = {.next = next_order,
                   .answered = answered,
                   .measured = measured,
                   .activity = session->activity},
        .session = session,
        .figures = json_array(),
        .tally = &worker_shared->tally,
        .first_query = wire_get_size(request, "query"),
        .noted = keep_zeroed(vocabulary->api_count * FAILURE_STATUSES, sizeof *self.noted),
        .mode = (baseline_mode)wire_get_size(request, "baseline")};
    size_t most_cells = baseline_cell_count();
    baseline_cell *baseline = self.mode ? baseline_map(BASELINE_DESCRIPTOR) : NULL;
    size_t cell = wire_get_size(request, "cell");
    bool fine = true;
    for (size_t i = wire_get_size(request, "trial"); fine && i < part->trials; i++) {
        plan_trial(&whole, index, i, &self.trial);
        worker_shared->trial = i;
        worker_shared->first_cell = cell;
        self.cells = baseline ? baseline + cell : NULL;
        cell += self.trial.queries.count;
        fine = !baseline || cell <= most_cells ||
               problem_unavailable(problem,
                                   "too many cases to compare; ulimit -v or -f may be too low");
        fine = fine && run_trial(&self, problem);
        self.first_query = 0;
    }
    plan_trial_free(&self.trial);
    json_t *reply = fine ? json_pack("{s:O}", "figures", self.figures) : NULL;
    json_decref(self.figures);
    return reply;
}
