/* The every-instruction APIs: single-step some code, and capture before each instruction. */
#include "families/native_safety/safety_apis.h"
#include "families/native_safety/step_log.h"
#include "fixtures/native/kinds.h"
#include "fixtures/native/x86_64/library_calls.h"
#include "support/pages.h"
#include "support/problem.h"
#include <string.h>

enum { MOST_STEPS = 1 << 19, MOST_LOGGED_ENTRIES = 1 << 25 };

typedef struct {
    native_visitor visitor;
    const native_request *request;
    shadow_stack shadow;
    logged_step *steps;
    uint64_t *entries;
    size_t step_count, entry_count;
    bool full, overrun;
} stepped_run;

static fc_trace capture_and_log(stepped_run *self, const ucontext_t *at, size_t count) {
    fc_trace answer;
    if (!capture_guarded(self->request, at, count, &answer)) {
        self->overrun = true;
        return (fc_trace){0};
    }
    answer.entries = memcpy(self->entries + self->entry_count, answer.entries,
                            (size_t)answer.count * sizeof *answer.entries);
    self->entry_count += (size_t)answer.count;
    return answer;
}

static bool on_step(void *state, const ucontext_t *at, step_arrival arrival) {
    stepped_run *self = state;
    bool followed = shadow_follow(&self->shadow, at, arrival);
    size_t count = 1 + self->shadow.top->depth + SPARE_ENTRIES;
    self->full = !followed || self->step_count == MOST_STEPS ||
                 self->entry_count + 2 * count + MOST_HANDLER_FRAMES > MOST_LOGGED_ENTRIES;
    if (self->full || !shadow_is_settled(&self->shadow))
        return !self->full;
    logged_step *step = &self->steps[self->step_count++];
    *step = (logged_step){context_pc(at), context_trampoline(at), .top = self->shadow.top};
    if (self->request->subject->capture_at)
        step->answers[FROM_CONTEXT] = capture_and_log(self, at, count);
    step->answers[FROM_HANDLER] = capture_and_log(self, NULL, count + MOST_HANDLER_FRAMES);
    return true;
}

static void step_from_root(native_visitor *visitor, bool entering) {
    if (entering)
        stepper_start(on_step, visitor);
    else
        stepper_stop();
}

static bool make_no_call(native_visitor *visitor, native_truth truth, native_call *call) {
    (void)visitor, (void)truth, (void)call;
    return false;
}

static bool step_library_calls(native_visitor *visitor, native_truth truth, native_call *call) {
    (void)truth, (void)call;
    stepper_start(on_step, visitor);
    make_library_calls();
    stepper_stop();
    return false;
}

static bool run_stepped(const native_request *request, native_visitor visitor,
                        fc_problem *problem) {
    static stepped_run empty;
    if (!empty.steps) {
        empty.shadow.room = MOST_STEPS;
        empty.shadow.frames = pages_fenced(MOST_STEPS * sizeof(shadow_frame), PAGES_GRAIN);
        empty.steps = pages_fenced(MOST_STEPS * sizeof *empty.steps, PAGES_GRAIN);
        empty.entries = pages_fenced(MOST_LOGGED_ENTRIES * sizeof *empty.entries, PAGES_GRAIN);
    }
    stepped_run self = empty;
    self.visitor = visitor;
    self.request = request;
    if (!native_stack_run(request->shape, &self.visitor, problem))
        return false;
    if (self.full)
        return refuse(problem, "stepping is limited to %d instructions and %d captured addresses",
                      MOST_STEPS, MOST_LOGGED_ENTRIES);
    answer_sheet sheet = {.request = request};
    if (self.overrun)
        sheet_fault(&sheet, FC_OVERRUN, NULL);
    judge_steps(&sheet, self.steps, self.step_count);
    sheet_hand_in(&sheet);
    return true;
}

static bool can_be_stepped(const fc_shape *shape) {
    FC_EACH (link, *shape)
        if (native_kinds[link->kind].cannot_be_stepped)
            return false;
    return true;
}

bool ask_every_instruction(const native_request *request, fc_problem *problem) {
    if (!asks_for_everything(request) || !can_be_stepped(request->shape))
        return true;
    native_visitor visitor = {.next_call = make_no_call, .at_root = step_from_root};
    return run_stepped(request, visitor, problem);
}

bool ask_every_library_instruction(const native_request *request, fc_problem *problem) {
    if (!asks_for_everything(request) || request->shape->count)
        return true;
    return run_stepped(request, (native_visitor){.next_call = step_library_calls}, problem);
}
