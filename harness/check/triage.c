/* Failures are taken smallest first. One that an earlier finding explains is a duplicate; any other
 * is shrunk, and is new unless it shrinks to an earlier finding. */
#include "check/triage.h"
#include "check/causes.h"
#include "shapes/shapes.h"
#include "support/interrupt.h"
#include "support/memory.h"
#include "support/text.h"

/* Beyond these, failures are reported without being shrunk, and then only one more. */
enum { MOST_INQUIRIES = 200, MOST_FINDINGS = 60, MOST_HANG_INQUIRIES = 4 };

typedef struct {
    size_t inquiry, kind;
} pairing;

typedef struct {
    pile *pile;
    const fc_vocabulary *vocabulary;
    size_t inquiries_made;
    FC_LIST(pairing) tested; /* Kinds that proved to add nothing to a finding on plain frames. */
    FC_LIST(uint64_t) signatures;
} sorter;

typedef struct {
    const sighting *seen;
    size_t last_kind; /* The least simple in its stack. */
} ranked;

static int compare_ranked(const void *left, const void *right) {
    const ranked *first = left, *second = right;
    const sighting *a = first->seen, *b = second->seen;
    /* Among the shortest stacks the simplest kind leads, so that it explains those like it. */
    const size_t shortest = 3;
    const size_t keys[][2] = {
        {fc_max(a->failure.depth, shortest), fc_max(b->failure.depth, shortest)},
        {first->last_kind, second->last_kind},
        {a->failure.depth, b->failure.depth},
        {a->batch, b->batch},
        {a->failure.trial, b->failure.trial},
        {a->failure.query, b->failure.query},
        {a->failure.standing, b->failure.standing}};
    for (size_t i = 0; i < FC_COUNT(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static void add_api(const sorter *self, inquiry *to, size_t api) {
    if (self->vocabulary->api_count > 1)
        strings_add_once(&to->finding.apis, vocabulary_api_group(self->vocabulary, api));
}

static bool lists_api(const sorter *self, const inquiry *earlier, size_t api) {
    const char *group = vocabulary_api_group(self->vocabulary, api);
    return strings_contain(&earlier->finding.apis, group) ||
           same_string(group,
                       vocabulary_api_group(self->vocabulary, earlier->suspect.call.query.api));
}

/* Another function shows the same fault if it fails on the finding's own stack. */
static bool covers_api(const sorter *self, inquiry *earlier, fc_query query) {
    suspect *it = &earlier->suspect;
    if (lists_api(self, earlier, query.api))
        return true;
    if (self->vocabulary->apis_are_apart && !earlier->causes.count)
        return false;
    fc_query own = it->call.query;
    /* Some functions count a frame of their own before the others. */
    size_t further = own.skip + (own.skip < self->vocabulary->effort.largest_number);
    const fc_query windows[] = {
        {own.skip, own.count, query.api}, query, {further, own.count, query.api}};
    for (size_t i = 0; i < FC_COUNT(windows); i++) {
        if (suspect_shows(it, &(candidate){it->call.shape, windows[i]})) {
            add_api(self, earlier, query.api);
            return true;
        }
    }
    return false;
}

/* A fault on plain frames would explain every failure, so each other kind is tested once: if the
 * case passes with plain frames in its place, that kind has a fault of its own. */
static bool plain_frames_suffice(sorter *self, inquiry *earlier, const candidate *failing,
                                 size_t kind) {
    pairing pair = {(size_t)(earlier - self->pile->inquiries.items), kind};
    FC_EACH (tested, self->tested)
        if (tested->inquiry == pair.inquiry && tested->kind == kind)
            return true;
    /* The fault may go by the number of entries, or by the number of frames. */
    candidate plain = {.query = failing->query};
    FC_EACH (link, failing->shape)
        shape_add(&plain.shape, (fc_link){0}, self->vocabulary->kinds[link->kind].visible);
    bool suffices = suspect_shows(&earlier->suspect, &plain);
    if (!suffices && plain.shape.count < failing->shape.count) {
        shape_add(&plain.shape, (fc_link){0}, failing->shape.count - plain.shape.count);
        suffices = suspect_shows(&earlier->suspect, &plain);
    }
    free(plain.shape.items);
    if (suffices)
        PUSH(self->tested, pair);
    return suffices;
}

static bool explains(sorter *self, inquiry *earlier, const sighting *seen, const candidate *failing,
                     const fc_shape *kinds) {
    if (earlier->suspect.standing != seen->failure.standing)
        return false;
    if (earlier->outcome == INQUIRY_UNREPEATABLE || interrupted())
        return interrupted() || !suspect_shows(&earlier->suspect, failing);
    fc_shape suspects = causes_with_likenesses(self->vocabulary, kinds);
    if (!causes_within(&earlier->causes, &suspects) || !covers_api(self, earlier, failing->query))
        return false;
    bool stands_alone = !earlier->finding.after.count && self->pile->fault != FC_HANG;
    return earlier->causes.count || kinds->count != 1 || !stands_alone ||
           plain_frames_suffice(self, earlier, failing, kinds->items[0].kind);
}

static bool was_sighted(const job *of, fc_fault fault) {
    for (size_t i = 0; i < of->plan.batches.count; i++)
        FC_EACH (seen, of->results[i].sightings)
            if (seen->failure.fault == fault && seen->failure.standing == STANDING_FAULT)
                return true;
    return false;
}

/* Among identical frames a fault can take another name: a wrong start looks like a wrong line. If
 * distinct frames fail too, under a name that has a pile of its own, this is that fault again. */
static bool is_renamed_by_recursion(const pile *self, const sighting *seen,
                                    const candidate *failing) {
    const job *of = self->job;
    if (of->base || seen->failure.standing != STANDING_FAULT || self->fault <= FC_STACK_WRITE)
        return false;
    candidate distinct = {shape_copy(&failing->shape), failing->query};
    bool recursive = false;
    FC_EACH (link, distinct.shape) {
        recursive |= link->attributes & FC_SAME;
        link->attributes &= ~FC_SAME;
    }
    suspect it = {of, self->fault, .patience = seen->patience};
    probe_result result =
        recursive ? suspect_probe(&it, of->subject, &distinct, false) : (probe_result){0};
    free(distinct.shape.items);
    return result.faults && !(result.faults & fault_bit(self->fault)) &&
           was_sighted(of, result.fault);
}

static void add_inquiry(sorter *self, inquiry made, size_t first_api) {
    inquiry *home = NULL;
    FC_EACH (earlier, self->pile->inquiries)
        if (inquiries_alike(earlier, &made))
            home = earlier;
    if (!home) {
        KEEP_PUSH(self->pile->inquiries, made);
        home = &self->pile->inquiries.items[self->pile->inquiries.count - 1];
    }
    add_api(self, home, made.suspect.call.query.api);
    add_api(self, home, first_api);
}

static bool has_room(const sorter *self) {
    size_t most = self->pile->fault == FC_HANG ? MOST_HANG_INQUIRIES : MOST_INQUIRIES;
    return self->inquiries_made < most && self->pile->inquiries.count < MOST_FINDINGS;
}

/* Returns false once nothing more can be learnt from this pile. */
static bool sort_one(sorter *self, const sighting *seen, candidate failing) {
    pile *into = self->pile;
    fc_shape kinds = causes_of(&failing.shape);
    if (kinds.count == 1 && into->job->plan.batches.items[seen->batch].step == 0 &&
        seen->failure.standing != STANDING_LIMIT)
        into->kind_shows[kinds.items[0].kind] = true;
    bool duplicate = into->only_slow && seen->failure.depth >= into->slow_depth &&
                     seen->patience < PROBE_PATIENCE;
    into->only_slow += duplicate;
    /* Findings that already list its API come first, since the others cost probes. */
    for (int listed = 1; listed >= 0; listed--)
        FC_EACH (earlier, into->inquiries)
            if (lists_api(self, earlier, failing.query.api) == listed)
                duplicate = duplicate || explains(self, earlier, seen, &failing, &kinds);
    if (duplicate || is_renamed_by_recursion(into, seen, &failing)) {
        free(failing.shape.items);
        return true;
    }
    bool thorough = has_room(self);
    size_t api = failing.query.api;
    inquiry made = investigate(into->job, seen, failing, thorough);
    self->inquiries_made++;
    if (made.outcome != INQUIRY_ONLY_SLOW)
        add_inquiry(self, made, api);
    else if (!into->only_slow++)
        into->slow_depth = seen->failure.depth;
    return thorough || made.outcome == INQUIRY_ONLY_SLOW ||
           seen->failure.standing != STANDING_FAULT;
}

/* Each batch reports its own smallest case of a signature; the first of those speaks for all. */
static bool repeats_a_signature(sorter *self, const sighting *seen) {
    FC_EACH (signature, self->signatures)
        if (*signature == seen->failure.signature)
            return true;
    /* A hang may prove to be slowness, and then speaks for no other. */
    if (seen->failure.fault != FC_HANG)
        PUSH(self->signatures, seen->failure.signature);
    return false;
}

/* The caller frees the result. */
static ranked *smallest_first(const pile *self, trial *scratch) {
    ranked *order = heap_zeroed(self->sightings.count, sizeof *order);
    for (size_t i = 0; i < self->sightings.count; i++) {
        const sighting *seen = order[i].seen = &self->sightings.items[i];
        plan_trial(&self->job->plan, seen->batch, seen->failure.trial, scratch);
        FC_EACH (link, scratch->shape)
            order[i].last_kind = fc_max(order[i].last_kind, link->kind);
    }
    qsort(order, self->sightings.count, sizeof *order, compare_ranked);
    return order;
}

/* Stable, so that findings of one depth keep the order in which they were made. */
static void put_shallowest_first(pile *self) {
    inquiry *made = self->inquiries.items;
    for (size_t i = 1; i < self->inquiries.count; i++) {
        inquiry moving = made[i];
        size_t at = i;
        for (; at > 0 && made[at - 1].finding.depth > moving.finding.depth; at--)
            made[at] = made[at - 1];
        made[at] = moving;
    }
}

void triage(pile *self) {
    sorter sorting = {.pile = self, .vocabulary = &self->job->subject->vocabulary};
    self->kind_shows = keep_zeroed(sorting.vocabulary->kind_count, sizeof *self->kind_shows);
    trial made = {0};
    ranked *order = smallest_first(self, &made);
    for (size_t i = 0; i < self->sightings.count; i++) {
        const sighting *seen = order[i].seen;
        if (repeats_a_signature(&sorting, seen))
            continue;
        plan_trial(&self->job->plan, seen->batch, seen->failure.trial, &made);
        if (!sort_one(&sorting, seen, candidate_from(&made, seen->failure.query)))
            break;
    }
    put_shallowest_first(self);
    free(order);
    trial_free(&made);
    free(sorting.tested.items);
    free(sorting.signatures.items);
}
