#include "check/investigate.h"
#include "check/causes.h"
#include "check/lost_walk.h"
#include "check/reproduce.h"
#include "shapes/shapes.h"
#include "support/interrupt.h"
#include "support/memory.h"
#include "support/text.h"
#include <math.h>

void finding_complete(const subject *which, fc_fault fault, const fc_shape *shrunk,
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

/* In a gate the ledger may lack the base's answer, so the other standing is tried as well. */
static bool repeats_alone(suspect *self) {
    if (suspect_shows(self, &self->call))
        return true;
    if (!self->job->base || self->standing != STANDING_FAULT)
        return false;
    self->standing = STANDING_SHARED;
    if (suspect_shows(self, &self->call))
        return true;
    self->standing = STANDING_FAULT;
    return false;
}

/* A hang has a sharp edge: next to it, calls return at once. A call that is merely slow has
 * neighbours that almost run out of patience, and it returns when given much more. */
static bool is_only_slow(suspect *self, const sighting *seen) {
    const job *of = self->job;
    bool sharp = self->longest_call < self->patience / 4;
    if (sharp && (seen->patience >= PROBE_PATIENCE || (of->hangs && seen->failure.depth <= 1000)))
        return false;
    suspect patient = *self;
    patient.patience =
        fmax(probe_patience(&of->subject->vocabulary, self->call.shape.count), 8 * self->patience);
    return suspect_probe(&patient, of->subject, &self->call, false).fault != FC_HANG;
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

static void describe_unrepeatable(inquiry *self, const sighting *seen, const candidate *original) {
    const job *of = self->suspect.job;
    fc_finding *finding = &self->finding;
    *finding = (fc_finding){.call = candidate_call(&of->subject->vocabulary, original)};
    finding_complete(of->subject, self->suspect.fault, &original->shape, finding);
    finding->reproduce = reproduce_batch(of->subject, of->settings, seen->batch);
    finding->detail =
        interrupted()
            ? "The run was interrupted before this case could be shrunk."
            : keep_format("It does not show alone: it needs the %zu earlier calls of its process, "
                          "which the command repeats, or it comes by chance.",
                          seen->failure.calls_before);
    self->outcome = INQUIRY_UNREPEATABLE;
}

static inquiry_outcome pursue(inquiry *self, const sighting *seen, const candidate *original,
                              bool thorough) {
    suspect *it = &self->suspect;
    bool alone = repeats_alone(it) || lost_walk_forget_history(it);
    bool unconfirmed_hang = it->fault == FC_HANG && seen->patience < PROBE_PATIENCE;
    if (!alone && !(thorough && history_find(it, seen)))
        return unconfirmed_hang && !interrupted() ? INQUIRY_ONLY_SLOW : INQUIRY_UNREPEATABLE;
    for (bool simpler = thorough; simpler; simpler = lost_walk_drop_bystanders(it))
        suspect_shrink(it);
    if (it->fault == FC_HANG && !interrupted() && is_only_slow(it, seen))
        return INQUIRY_ONLY_SLOW;
    bool pinned = check_is_one_case(it->job->settings) && alone;
    if (!describe(it, pinned ? original : &it->call, &self->finding))
        return INQUIRY_UNREPEATABLE;
    finding_complete(it->job->subject, it->fault, &it->call.shape, &self->finding);
    if (!self->finding.reproduce)
        self->finding.reproduce = reproduce_batch(it->job->subject, it->job->settings, seen->batch);
    if (!pinned && original->shape.count > it->call.shape.count)
        self->finding.shrunk_from = original->shape.count;
    if (it->standing != STANDING_LIMIT)
        suggest_max_depth(it, &self->finding);
    return INQUIRY_FOUND;
}

bool inquiries_alike(const inquiry *a, const inquiry *b) {
    const fc_vocabulary *vocabulary = &a->suspect.job->subject->vocabulary;
    return a->outcome == b->outcome && a->suspect.fault == b->suspect.fault &&
           a->suspect.standing == b->suspect.standing && causes_within(&a->causes, &b->causes) &&
           causes_within(&b->causes, &a->causes) &&
           depths_alike(a->finding.depth, b->finding.depth) &&
           same_string(vocabulary_api_group(vocabulary, a->suspect.call.query.api),
                       vocabulary_api_group(vocabulary, b->suspect.call.query.api));
}

inquiry investigate(const job *of, const sighting *seen, candidate failing, bool thorough) {
    fc_fault fault = seen->failure.fault;
    double full = probe_patience(&of->subject->vocabulary, failing.shape.count);
    /* Waiting is the cost of shrinking a hang. Any other fault has returned before, and will. */
    double patience = fault == FC_HANG || of->hangs ? job_short_patience(of, 0)
                                                    : full + job_short_patience(of, 0);
    inquiry self = {.suspect = {of,
                                fault,
                                seen->failure.standing,
                                {shape_copy(&failing.shape), failing.query},
                                .patience = patience}};
    self.outcome = pursue(&self, seen, &failing, thorough);
    if (self.outcome == INQUIRY_UNREPEATABLE)
        describe_unrepeatable(&self, seen, &failing);
    self.finding.known = self.finding.shared = self.suspect.standing == STANDING_SHARED;
    self.causes = causes_of(&self.suspect.call.shape);
    keep(self.suspect.call.shape.items);
    free(failing.shape.items);
    return self;
}
