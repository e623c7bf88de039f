#include "supervisor/check/diagnosis.h"
#include "core/shapes/shapes.h"
#include "core/shapes/vocabulary.h"
#include "supervisor/check/causes.h"
#include "supervisor/check/history.h"
#include "supervisor/check/lost_walk.h"
#include "supervisor/check/reproduce.h"
#include "support/interrupt.h"
#include "support/keep.h"
#include "support/text.h"
#include <math.h>

void diagnosis_complete_finding(const subject *which, fc_fault fault, const fc_shape *shrunk,
                                fc_finding *finding) {
    fc_shape causes = causes_of(shrunk);
    finding->subject = which->name;
    finding->family = which->family;
    finding->fault = fc_fault_name(fault);
    finding->kinds = causes_names(&which->vocabulary, &causes);
    fc_shape alike = causes_with_likenesses(&which->vocabulary, &causes);
    finding->alike = causes_names(&which->vocabulary, &alike);
    finding->depth = shrunk->count;
    finding->reproduce = reproduce_call(which, &finding->call, &finding->after);
}

/* In a gate the baseline may lack the base's answer, so the other status is tried as well. */
static bool repeats_alone(suspect *self) {
    if (suspect_shows(self, &self->call))
        return true;
    if (!self->job->base || self->status != FAILURE_NEW)
        return false;
    self->status = FAILURE_SHARED;
    if (suspect_shows(self, &self->call))
        return true;
    self->status = FAILURE_NEW;
    return false;
}

/* A hang has a sharp edge: next to it, calls return at once. A call that is merely slow has
 * neighbours that almost run out of timeout, and it returns when given much more. */
static bool is_only_slow(suspect *self, const batch_failure *seen) {
    const job *of = self->job;
    bool sharp = self->longest_call < self->timeout / 4;
    if (sharp && (seen->timeout >= PROBE_TIMEOUT || (of->hangs && seen->failure.depth <= 1000)))
        return false;
    suspect longer = *self;
    longer.timeout =
        fmax(probe_timeout(&of->subject->vocabulary, self->call.shape.count), 8 * self->timeout);
    return suspect_probe(&longer, of->subject, &self->call, false).fault != FC_HANG;
}

/* The truth is a depth cap if declaring that cap would excuse the fault. */
static void suggest_max_depth(suspect *self, fc_finding *finding) {
    enum { LEAST_CAP = 4 };
    size_t cap = finding->call.skip + finding->actual.length;
    if (finding->hint || self->fault != FC_TRUNCATED || finding->kinds.count || cap < LEAST_CAP ||
        finding->after.count || finding->call.skip || finding->call.count != FC_ALL)
        return;
    const char *trait = keep_format("max-depth=%zu", cap);
    subject capped = *self->job->subject;
    capped.traits = keep_format("%s %s", capped.traits ? capped.traits : "", trait);
    candidate deeper = {.query = self->call.query};
    shape_add(&deeper.shape, (fc_link){0}, self->call.shape.count + 7);
    if (suspect_probe(self, &capped, &deeper, false).limits)
        finding->hint = trait;
    free(deeper.shape.items);
}

/* False if the fault does not show this time. */
static bool describe(suspect *self, const candidate *shown, fc_finding *finding) {
    probe_result result = suspect_probe(self, self->job->subject, shown, true);
    *finding = result.finding;
    return result.fault == self->fault;
}

static void describe_unrepeatable(diagnosis *self, const batch_failure *seen,
                                  const candidate *original) {
    const job *of = self->suspect.job;
    fc_finding *finding = &self->finding;
    *finding = (fc_finding){.call = candidate_call(&of->subject->vocabulary, original)};
    diagnosis_complete_finding(of->subject, self->suspect.fault, &original->shape, finding);
    finding->reproduce = reproduce_batch(of->subject, of->settings, seen->batch);
    finding->detail =
        interrupt_seen()
            ? "The run was interrupted before this case could be shrunk."
            : keep_format("It does not show alone: it needs the %zu earlier calls of its process, "
                          "which the command repeats, or it comes by chance.",
                          seen->failure.calls_before);
    self->outcome = DIAGNOSIS_UNREPEATABLE;
}

static diagnosis_outcome pursue(diagnosis *self, const batch_failure *seen,
                                const candidate *original, bool thorough) {
    suspect *it = &self->suspect;
    bool alone = repeats_alone(it) || lost_walk_forget_history(it);
    bool unconfirmed_hang = it->fault == FC_HANG && seen->timeout < PROBE_TIMEOUT;
    if (!alone && !(thorough && history_find(it, seen)))
        return unconfirmed_hang && !interrupt_seen() ? DIAGNOSIS_ONLY_SLOW : DIAGNOSIS_UNREPEATABLE;
    for (bool simpler = thorough; simpler; simpler = lost_walk_drop_bystanders(it))
        suspect_shrink(it);
    if (it->fault == FC_HANG && !interrupt_seen() && is_only_slow(it, seen))
        return DIAGNOSIS_ONLY_SLOW;
    bool pinned = check_is_one_case(it->job->settings) && alone;
    if (!describe(it, pinned ? original : &it->call, &self->finding))
        return DIAGNOSIS_UNREPEATABLE;
    diagnosis_complete_finding(it->job->subject, it->fault, &it->call.shape, &self->finding);
    if (!self->finding.reproduce)
        self->finding.reproduce = reproduce_batch(it->job->subject, it->job->settings, seen->batch);
    if (!pinned && original->shape.count > it->call.shape.count)
        self->finding.shrunk_from = original->shape.count;
    if (it->status != FAILURE_LIMIT)
        suggest_max_depth(it, &self->finding);
    return DIAGNOSIS_FOUND;
}

bool diagnosis_alike(const diagnosis *a, const diagnosis *b) {
    const fc_vocabulary *vocabulary = &a->suspect.job->subject->vocabulary;
    return a->outcome == b->outcome && a->suspect.fault == b->suspect.fault &&
           a->suspect.status == b->suspect.status && causes_within(&a->causes, &b->causes) &&
           causes_within(&b->causes, &a->causes) &&
           causes_depths_alike(a->finding.depth, b->finding.depth) &&
           text_equal(vocabulary_api_group(vocabulary, a->suspect.call.query.api),
                      vocabulary_api_group(vocabulary, b->suspect.call.query.api));
}

diagnosis diagnosis_make(const job *of, const batch_failure *seen, candidate failing,
                         bool thorough) {
    fc_fault fault = seen->failure.fault;
    double full = probe_timeout(&of->subject->vocabulary, failing.shape.count);
    /* Waiting is the cost of shrinking a hang. Any other fault has returned before, and will. */
    double timeout =
        fault == FC_HANG || of->hangs ? job_short_timeout(of, 0) : full + job_short_timeout(of, 0);
    diagnosis self = {.suspect = {of,
                                  fault,
                                  seen->failure.status,
                                  {shape_copy(&failing.shape), failing.query},
                                  .timeout = timeout}};
    self.outcome = pursue(&self, seen, &failing, thorough);
    if (self.outcome == DIAGNOSIS_UNREPEATABLE)
        describe_unrepeatable(&self, seen, &failing);
    self.finding.known = self.finding.shared = self.suspect.status == FAILURE_SHARED;
    self.causes = causes_of(&self.suspect.call.shape);
    keep_block(self.suspect.call.shape.items);
    free(failing.shape.items);
    return self;
}
