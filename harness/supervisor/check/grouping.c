/* A group only decides what a report shows in full. Each finding is still matched against the known
 * faults, and counted, by itself. */
#include "supervisor/check/grouping.h"
#include "core/shapes/choices.h"
#include "core/shapes/shapes.h"
#include "core/shapes/vocabulary.h"
#include "supervisor/findings/causes.h"
#include "supervisor/shrink/bounds.h"
#include "support/heap.h"
#include "support/interrupt.h"
#include "support/text.h"

static const fc_vocabulary *vocabulary_of(const diagnosis *made) {
    return &made->suspect.job->subject->vocabulary;
}

/* One miscount can give any wrong answer, an overrun or a crash. What a call does besides
 * answering, such as allocating, has a cause of its own. */
static bool faults_may_share_a_cause(fc_fault a, fc_fault b) {
    return a == b || ((fc_fault_is_harmful(a) || fc_fault_is(a, FC_CLASS_WRONG_ANSWER)) &&
                      (fc_fault_is_harmful(b) || fc_fault_is(b, FC_CLASS_WRONG_ANSWER)));
}

static bool share_an_api(const diagnosis *a, const diagnosis *b) {
    FC_EACH (api, a->finding.apis)
        if (text_list_contains(&b->finding.apis, *api))
            return true;
    return !a->finding.apis.count;
}

/* A fault at one place in the backtrace changes its name as the window moves over that place. */
enum { NEARBY = 3 };

static bool are_near(size_t a, size_t b) {
    return fc_max(a, b) - fc_min(a, b) <= NEARBY;
}

/* With no kind of frame to blame, two findings are alike if they begin at about the same place. */
static bool plain_findings_agree(const diagnosis *a, const diagnosis *b) {
    bool same_skip = are_near(a->suspect.call.query.skip, b->suspect.call.query.skip);
    bool same_depth = causes_depths_alike(a->finding.depth, b->finding.depth);
    bool is_deep = !causes_depths_alike(0, a->finding.depth);
    return share_an_api(a, b) && bounds_agree(&a->finding, &b->finding) && same_depth &&
           (same_skip || is_deep);
}

/* Whether the case of `other` fails with plain frames in the place of its own, at the same skip or
 * a near one, and with the fault that `plain` is about. */
static bool fails_on_plain_frames(const diagnosis *plain, const diagnosis *other) {
    suspect it = other->suspect;
    candidate replaced = {.query = it.call.query};
    FC_EACH (link, it.call.shape)
        if (choices_has_link(vocabulary_of(other), *link))
            shape_add(&replaced.shape, *link, 1);
        else
            shape_add(&replaced.shape, (fc_link){0},
                      vocabulary_of(other)->kinds[link->kind].visible);
    /* The frames of the process around the stack differ with its kinds, as under a new thread. */
    size_t last = plain->suspect.fault == it.fault ? NEARBY : 0;
    bool fails = false;
    for (size_t i = 0; i <= last && !fails; i++, replaced.query.skip++)
        fails = suspect_probe(&it, it.job->subject, &replaced, false).faults &
                fc_fault_bit(plain->suspect.fault);
    free(replaced.shape.items);
    return fails;
}

/* A repeated entry is called a duplicate only if the stack does not hold it twice anyway. */
static fc_fault as_it_looks(fc_fault fault) {
    return fault == FC_DUPLICATE_FRAME ? FC_WRONG_FRAME : fault;
}

/* One earlier call on a stack of its own can spoil the answers for many kinds of frame. */
static bool spoilt_by_the_same_call(const fc_finding *a, const fc_finding *b) {
    return a->stack.after.count == 1 && b->stack.after.count == 1 &&
           *a->stack.after.items[0].shape &&
           text_equal(a->stack.after.items[0].shape, b->stack.after.items[0].shape);
}

/* Whether what `simple` needs is enough to account for `other`. */
static bool accounts_for(const diagnosis *simple, const diagnosis *other) {
    if (simple->suspect.status != other->suspect.status ||
        !faults_may_share_a_cause(simple->suspect.fault, other->suspect.fault) ||
        !simple->finding.stack.after.count != !other->finding.stack.after.count)
        return false;
    /* Nothing is known of the causes of a fault that does not repeat. */
    if (simple->outcome != DIAGNOSIS_FOUND || other->outcome != DIAGNOSIS_FOUND)
        return simple->outcome == other->outcome && share_an_api(simple, other);
    if (!simple->causes.count && !other->causes.count)
        return plain_findings_agree(simple, other);
    if (simple->suspect.fault == other->suspect.fault && share_an_api(simple, other) &&
        spoilt_by_the_same_call(&simple->finding, &other->finding))
        return true;
    if (!simple->causes.count)
        return share_an_api(simple, other) && other->suspect.fault != FC_HANG &&
               !interrupt_seen() && fails_on_plain_frames(simple, other);
    /* A kind that contains another's frames may also have a bug of its own. */
    bool looks_the_same = as_it_looks(simple->suspect.fault) == as_it_looks(other->suspect.fault) &&
                          share_an_api(simple, other);
    fc_shape present = looks_the_same ? causes_with_likenesses(vocabulary_of(other), &other->causes)
                                      : other->causes;
    return causes_within(&simple->causes, &present) &&
           causes_depths_alike(simple->finding.depth, other->finding.depth);
}

/* Fewer kinds come first, and among as many, fewer attributes. */
static size_t complexity(const diagnosis *made) {
    enum { PER_KIND = 100 };
    size_t total = 0;
    FC_EACH (cause, made->causes)
        total += PER_KIND + (size_t)__builtin_popcount(cause->attributes);
    return total;
}

typedef FC_LIST(diagnosis *) diagnosis_list;

static diagnosis_list simplest_first(bucket *buckets, size_t count) {
    diagnosis_list all = {0};
    for (bucket *each = buckets; each < buckets + count; each++)
        FC_EACH (made, each->diagnoses) {
            size_t at = all.count;
            PUSH(all, made);
            for (; at > 0 && complexity(all.items[at - 1]) > complexity(made); at--)
                all.items[at] = all.items[at - 1];
            all.items[at] = made;
        }
    return all;
}

/* A finding joins one group only, so a stack with the kinds of two bugs does not unite them. */
void grouping_apply(bucket *buckets, size_t count) {
    diagnosis_list all = simplest_first(buckets, count);
    size_t groups = 0;
    FC_EACH (made, all) {
        diagnosis **simple = all.items;
        while (simple < made && !accounts_for(*simple, *made))
            simple++;
        (*made)->finding.group = simple < made ? (*simple)->finding.group : ++groups;
    }
    free(all.items);
}
