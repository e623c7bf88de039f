#include "worker/counter.h"
#include "support/keep.h"
#include "worker/outcome.h"

enum { SLOTS = 2 * MOST_FAILURES, EVIDENCE_ENTRIES = 16 };

void counter_begin_trial(counter *self, const trial *made, baseline_cell *cells) {
    self->trial = made;
    self->cells = cells;
    self->has_stack = false;
    self->counted = self->counted_failed = self->counted_limited = 0;
}

/* Returns where a failure is to be kept, or null if a simpler one with its signature is. */
static failure *place_for(counter *self, const failure *seen) {
    tally *all = self->tally;
    if (!self->slots)
        self->slots = keep_zeroed(SLOTS, sizeof *self->slots);
    size_t slot = seen->signature % SLOTS;
    for (; self->slots[slot]; slot = (slot + 1) % SLOTS) {
        failure *kept = &all->failures[self->slots[slot] - 1];
        if (kept->signature == seen->signature)
            return failure_is_simpler(seen, kept) ? kept : NULL;
    }
    if (all->failure_count == MOST_FAILURES) {
        all->overflowed = true;
        return NULL;
    }
    self->slots[slot] = (uint16_t)++all->failure_count;
    return &all->failures[all->failure_count - 1];
}

static uint32_t save_evidence(const counter *self, const fc_outcome *outcome) {
    tally *all = self->tally;
    size_t start = all->evidence_bytes, room = EVIDENCE_BYTES - start;
    json_t *encoded = outcome_encode(self->methods->source, outcome, EVIDENCE_ENTRIES);
    size_t length = json_dumpb(encoded, all->evidence + start, room, JSON_COMPACT);
    json_decref(encoded);
    if (length >= room)
        return 0;
    all->evidence[start + length] = '\0';
    all->evidence_bytes += length + 1;
    return (uint32_t)start + 1;
}

static void note_failure(counter *self, const failure *seen, const fc_outcome *outcome) {
    const fc_vocabulary *vocabulary = &self->methods->vocabulary;
    fc_query query = self->trial->queries.items[seen->query];
    if (!self->has_stack || vocabulary->judges_each_address)
        self->stack = failure_stack_of(vocabulary, &self->trial->shape, query);
    self->has_stack = true;
    failure copies[FAILURE_MOST_SIGNATURES];
    size_t count = failure_sign(vocabulary, seen, &self->stack, query, self->by_class, copies);
    uint32_t evidence = 0;
    for (size_t i = 0; i < count; i++) {
        failure *place = place_for(self, &copies[i]);
        if (!place)
            continue;
        *place = copies[i];
        if (!evidence && seen->status == FAILURE_NEW && !outcome->is_addendum)
            evidence = save_evidence(self, outcome);
        place->evidence = evidence;
    }
}

static void count_wrong(counter *self, size_t query, const fc_outcome *outcome) {
    const baseline_cell *base =
        self->mode == BASELINE_READ ? &self->cells[query] : &(baseline_cell){0};
    failure_status status = baseline_status(base, outcome);
    bool limited = status == FAILURE_LIMIT;
    if (!limited && self->counted_failed != query + 1) {
        self->tally->failed++;
        self->tally->limited -= self->counted_limited == query + 1;
    } else if (self->counted_failed != query + 1 && self->counted_limited != query + 1) {
        self->tally->limited++;
    }
    *(limited ? &self->counted_limited : &self->counted_failed) = query + 1;
    /* In a gate, the query that it repeats may be one that the base fails too. */
    if (self->mode == BASELINE_WRITE ||
        (outcome->is_repeat && !(base->ran && status == FAILURE_NEW)))
        return;
    note_failure(self,
                 &(failure){.trial = worker_shared->trial,
                            .query = query,
                            .calls_before = self->tally->cases - 1,
                            .fault = outcome->fault,
                            .status = status,
                            .base = baseline_verdict(base),
                            .reach = outcome->extent.reach,
                            .only_when_cold = outcome->only_when_cold},
                 outcome);
}

void counter_add(counter *self, size_t query, const fc_outcome *outcome) {
    if (self->counted != query + 1) {
        self->tally->cases++;
        self->tally->unmatched += self->mode == BASELINE_READ && !self->cells[query].ran;
    }
    self->counted = query + 1;
    if (self->mode == BASELINE_WRITE)
        baseline_note(&self->cells[query], outcome);
    if (outcome->fault)
        count_wrong(self, query, outcome);
}
