#include "supervisor/shrink/bounds.h"
#include "core/shapes/shapes.h"
#include "core/shapes/vocabulary.h"
#include "supervisor/findings/causes.h"
#include "support/keep.h"
#include "support/text.h"

enum { NEIGHBOURS = 16, DEEPEST = 5000 };

/* `number` is the skip or the count of `tried`. One neighbour may fail too, by a fault of its own;
 * with more, it is one fault that recurs. */
static bool stands_alone(suspect *self, candidate *tried, size_t *number) {
    size_t own = *number, failing = 0;
    for (*number = own + 1; *number <= own + NEIGHBOURS && failing < 2; ++*number)
        failing += suspect_shows(self, tried);
    *number = own;
    return failing < 2;
}

/* The stack is made deeper first, so that a fault which goes by the end of it is not taken for one
 * that goes by the number. */
static void find_window(suspect *self, fc_finding *finding) {
    candidate deeper = {.query = self->call.query};
    shape_add(&deeper.shape, (fc_link){0}, self->call.shape.count + NEIGHBOURS + 4);
    if (deeper.query.skip <= DEEPEST && suspect_shows(self, &deeper)) {
        finding->stack.bounds.only_at_skip = stands_alone(self, &deeper, &deeper.query.skip);
        finding->stack.bounds.only_at_count =
            deeper.query.count <= DEEPEST && stands_alone(self, &deeper, &deeper.query.count);
    }
    free(deeper.shape.items);
}

/* Whole backtraces are asked for at every depth, so each seed finds a cap at the same one. The
 * frames of the process around a native stack count towards a cap, and may change by a few. */
static size_t least_depth(const suspect *shrunk) {
    enum { LEEWAY = 8 };
    size_t depth = shrunk->call.shape.count;
    bool is_cap = shrunk->fault == FC_TRUNCATED && !shrunk->call.query.skip &&
                  shrunk->call.query.count == FC_ALL && !causes_of(&shrunk->call.shape).count;
    return is_cap && depth > LEEWAY ? depth - LEEWAY : 0;
}

void bounds_find(suspect *shrunk, fc_finding *finding) {
    const job *of = shrunk->job;
    finding->stack.bounds.smallest_skip = shrunk->call.query.skip;
    finding->stack.bounds.smallest_count = shrunk->call.query.count;
    finding->stack.bounds.least_depth = finding->stack.after.count ? 0 : least_depth(shrunk);
    /* What a lost walk finds, and what many captures meet, varies too much to be bounded. */
    if (causes_of(&shrunk->call.shape).count || finding->stack.after.count ||
        shrunk->call.shape.count > DEEPEST ||
        vocabulary_method_of(of->plan.vocabulary, shrunk->call.query.api)->makes_many_captures)
        return;
    suspect unbounded = {of, shrunk->fault, shrunk->status, shrunk->call,
                         .timeout = shrunk->timeout};
    find_window(&unbounded, finding);
    unbounded.repeats = 1;
    if (!fc_fault_is_harmful(shrunk->fault) && !suspect_shows(&unbounded, &shrunk->call))
        finding->stack.bounds.when = FC_WHEN_FIRST;
}

bool bounds_agree(const fc_finding *a, const fc_finding *b) {
    return (!(a->stack.bounds.only_at_skip || b->stack.bounds.only_at_skip) ||
            a->stack.bounds.smallest_skip == b->stack.bounds.smallest_skip) &&
           (!(a->stack.bounds.only_at_count || b->stack.bounds.only_at_count) ||
            a->stack.bounds.smallest_count == b->stack.bounds.smallest_count) &&
           text_equal(a->stack.bounds.when, b->stack.bounds.when);
}

bool bounds_admit(const fc_finding *finding, const failure *seen, fc_query query) {
    bool cold = seen->only_when_cold || !seen->calls_before;
    return (!finding->stack.bounds.only_at_skip ||
            finding->stack.bounds.smallest_skip == query.skip) &&
           (!finding->stack.bounds.only_at_count ||
            finding->stack.bounds.smallest_count == query.count) &&
           (cold || !text_equal(finding->stack.bounds.when, FC_WHEN_FIRST));
}

void bounds_avoid(const fc_finding *finding, suspect *other) {
    if (finding->stack.bounds.only_at_skip &&
        finding->stack.bounds.smallest_skip != other->call.query.skip)
        KEEP_PUSH(other->avoided_skips, finding->stack.bounds.smallest_skip);
    else if (finding->stack.bounds.only_at_count &&
             finding->stack.bounds.smallest_count != other->call.query.count)
        KEEP_PUSH(other->avoided_counts, finding->stack.bounds.smallest_count);
}
