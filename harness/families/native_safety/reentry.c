/* The re-entry APIs: a capture is interrupted by another, and both must be right.
 *
 * The inner capture starts from a sealed frame. That tests the state which the two share, and not
 * whether the subject can unwind its own prologues, which is every-instruction's question. */
#include "families/native_safety/growth.h"
#include "families/native_safety/interruption.h"
#include "families/native_safety/observation.h"
#include "families/native_safety/safety_apis.h"
#include "fixtures/native/machine.h"
#include "framecheck/figures.h"
#include "support/memory.h"
#include <string.h>

enum { INNER_ENTRIES = 8, OVERRUN_ROOM = 1024 };

typedef struct {
    native_call call;
    size_t count;
    uint64_t entries[INNER_ENTRIES + OVERRUN_ROOM];
} inner_capture;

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
static bool is_safe_to_interrupt(answer_sheet *sheet) {
    observation seen = {0};
    inner_capture inner = {
        .call = observed_call(sheet->request,
                              call_for_first(sheet->request->subject, INNER_ENTRIES), &seen)};
    for (int warm = 0; warm <= 1; warm++) {
        seen.count = 0;
        capture_inside(&inner);
    }
    for (const sighting *one = seen.seen; one < seen.seen + seen.count; one++) {
        if (!one->interruptible)
            continue;
        const char *detail = keep_format(
            "A warm call uses %s with signals unblocked, so it cannot safely be interrupted.",
            one->what->name);
        sheet_fault(sheet, one->what->fault, detail);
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
    if (judge_traces(self->expected, answer, self->expected, 0, NULL) && !self->wrong++) {
        memcpy(self->wrong_entries, answer.entries, sizeof self->wrong_entries);
        self->first_wrong = (fc_trace){answer.count, self->wrong_entries};
        self->wrong_at = base->count + 1;
    }
    return true;
}

static bool interrupt_everywhere(answer_sheet *sheet, fc_problem *problem) {
    const native_request *request = sheet->request;
    at_every_instruction self = {.base = {.interrupt = capture_and_compare}};
    self.latest.call = self.undisturbed.call = call_for_first(request->subject, INNER_ENTRIES);
    fc_enter_subject(request->driver->activity, request->index);
    self.expected = capture_inside(&self.undisturbed);
    fc_leave_subject(request->driver->activity);
    if (!judge_interrupted_capture(sheet, &self.base,
                                   "This capture was interrupted by another at each instruction.",
                                   problem))
        return false;
    if (self.wrong)
        sheet_difference(
            sheet, self.expected, self.first_wrong,
            keep_format("This capture interrupted another at its instruction %zu.", self.wrong_at));
    sheet->captures += self.base.count;
    sheet->right += self.base.count - self.wrong;
    return true;
}

static bool ask(const native_request *request, bool (*test)(answer_sheet *, fc_problem *),
                fc_problem *problem) {
    if (!asks_for_everything(request))
        return true;
    answer_sheet sheet = {.request = request};
    if (!observation_prepare(problem) || (is_safe_to_interrupt(&sheet) && !test(&sheet, problem)))
        return false;
    sheet_add_score(&sheet, FC_REENTERED);
    sheet_hand_in(&sheet);
    return true;
}

bool ask_reentry(const native_request *request, fc_problem *problem) {
    return ask(request, interrupt_everywhere, problem);
}

bool ask_growing_reentry(const native_request *request, fc_problem *problem) {
    return request->shape->count || ask(request, interrupt_with_growth, problem);
}
