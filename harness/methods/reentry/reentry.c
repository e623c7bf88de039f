/* The re-entry method: a capture is interrupted by another, and both must be right.
 *
 * The inner capture starts from a sealed frame. That tests the state which the two share, and not
 * whether the subject can unwind its own prologues, which is every-instruction's question. */
#include "fixtures/native/machine.h"
#include "framecheck/figures.h"
#include "methods/reentry/growth.h"
#include "methods/reentry/interruption.h"
#include "methods/shared/observation.h"
#include "support/keep.h"
#include <string.h>

enum { INNER_ENTRIES = 8, MOST_INNER_COUNT = 512, OVERRUN_ROOM = 1024 };

typedef struct {
    native_call call;
    uint64_t entries[MOST_INNER_COUNT + OVERRUN_ROOM];
} inner_capture;

static struct {
    const loaded_subject *subject;
    entry_point entry;
} inside;

static size_t call_inner_subject(const ucontext_t *at, void **out, size_t skip, size_t count) {
    return captures_call(inside.subject, at, out, skip, count);
}

static size_t call_inner_entry(void **out, size_t skip, size_t count) {
    return entry_point_call(inside.entry, call_inner_subject, out, skip, count);
}

/* A sealed stack has few entries. The window is like the outer one all the same, so that both take
 * the same path through the subject. */
static native_call inner_call(const method_request *request) {
    enum { ENTRIES_BESIDE_SHAPE = 24 };
    size_t all = fc_min(request->shape->count + ENTRIES_BESIDE_SHAPE, MOST_INNER_COUNT);
    fc_query window = {.skip = request->query.skip > 0, .count = request->query.count};
    native_call call = call_within(request->subject, all, window);
    call.function = call_inner_entry;
    return call;
}

__attribute__((noinline)) static void inner_leaf(inner_capture *inner) {
    inner->call.result = inner->call.function(inner->call.out, inner->call.skip, inner->call.count);
}

static void inner_root(native_trail *inner) {
    inner_leaf((inner_capture *)inner);
    KEEP_FRAME();
}

/* Its buffer is its own, because the outer capture holds the guarded one. */
static fc_trace capture_inside(inner_capture *inner) {
    memset(inner->entries, 0, INNER_ENTRIES * sizeof *inner->entries);
    inner->call.out = (void **)inner->entries;
    machine_call_sealed((native_trail *)inner, inner_root);
    return (fc_trace){(ptrdiff_t)fc_min((uint32_t)inner->call.result, INNER_ENTRIES),
                      inner->entries};
}

/* Re-entering malloc or a mutex deadlocks or corrupts the heap, depending on luck. So a subject
 * that calls one, when warm and with signals open, is reported for that and is not put to the test.
 */
static bool is_safe_to_interrupt(query_score *score) {
    observation seen = {.entry = inside.entry};
    inner_capture inner = {.call =
                               observation_call(score->request, inner_call(score->request), &seen)};
    for (int warm = 0; warm <= 1; warm++) {
        seen.count = 0;
        capture_inside(&inner);
    }
    for (const hazard_use *one = seen.seen; one < seen.seen + seen.count; one++) {
        if (!one->interruptible)
            continue;
        const char *detail = keep_format(
            "A warm call uses %s with signals unblocked, so it cannot safely be interrupted.",
            one->what->name);
        judge_observed(score->request->judge,
                       &(fc_outcome){score->request->index, one->what->fault, .detail = detail});
        return false;
    }
    return true;
}

typedef struct {
    interrupter base;
    inner_capture latest, undisturbed;
    fc_trace expected, first_wrong;
    size_t wrong, wrong_at;
    uint64_t wrong_entries[INNER_ENTRIES];
} at_every_instruction;

static bool capture_and_compare(interrupter *base) {
    at_every_instruction *self = (at_every_instruction *)base;
    fc_trace answer = capture_inside(&self->latest);
    if (!trace_equals(self->expected, answer) && !self->wrong++) {
        memcpy(self->wrong_entries, answer.entries, sizeof self->wrong_entries);
        self->first_wrong = (fc_trace){answer.count, self->wrong_entries};
        self->wrong_at = base->count + 1;
    }
    return true;
}

static bool interrupt_everywhere(query_score *score, entry_point entry, fc_problem *problem) {
    static const char *const details[ENTRY_POINTS] = {
        "This capture was interrupted by another at each instruction.",
        "This call of framecheck_capture_at was interrupted by another at each instruction."};
    const method_request *request = score->request;
    at_every_instruction self = {.base = {capture_and_compare, entry, details[entry]}};
    self.latest.call = self.undisturbed.call = inner_call(request);
    activity_enter_subject(request->activity, request->index);
    self.expected = capture_inside(&self.undisturbed);
    activity_leave_subject(request->activity);
    if (!interruption_run(score, &self.base, problem))
        return false;
    if (self.wrong)
        score_against(
            score, self.expected, (fc_answer){.trace = self.first_wrong},
            keep_format("This %s interrupted another at its instruction %zu.",
                        entry == THROUGH_CAPTURE ? "capture" : "call of framecheck_capture_at",
                        self.wrong_at));
    score->captures += self.base.count;
    score->right += self.base.count - self.wrong;
    return true;
}

typedef bool reentry_test(query_score *score, entry_point entry, fc_problem *problem);

static bool ask(const method_request *request, reentry_test *test, entry_point last,
                fc_problem *problem) {
    query_score score = {.request = request};
    if (!observation_prepare(request->subject, problem))
        return false;
    inside.subject = request->subject;
    /* The two functions share their code, so a fault of the first would be reported twice. */
    for (inside.entry = 0; inside.entry <= last && !judge_has_fault(request->judge); inside.entry++)
        if (is_safe_to_interrupt(&score) && !test(&score, inside.entry, problem))
            return false;
    score_add_figures(&score, FC_REENTERED);
    score_finish(&score);
    return true;
}

static bool ask_reentry(const method_request *request, fc_problem *problem) {
    return ask(request, interrupt_everywhere, entry_point_last(request->subject), problem);
}

static bool ask_growing_reentry(const method_request *request, fc_problem *problem) {
    return request->shape->count || !captures_whole_only(request) ||
           ask(request, growth_interrupt, THROUGH_CAPTURE, problem);
}

static const method_variant variants[] = {
    {{"reentry", .own = {.windows = 1, .shallow_windows = 4, .deepest = 200}}, .ask = ask_reentry},
    {{"reentry-growing", .own = {.windows = 1}}, .ask = ask_growing_reentry},
};

const method_type reentry_method = {CAPTURES_METHOD(FC_METHOD_REENTRY, "safety"),
                                    .unavailable = observation_unavailable, .variants = variants,
                                    .variant_count = FC_COUNT(variants)};
