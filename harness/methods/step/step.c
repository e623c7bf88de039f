/* The step method: single-step some code, and capture before each instruction. */
#include "methods/step/step_log.h"
#include "platform/linux/pages.h"
#include "platform/make_library_calls.h"
#include "support/problem.h"

enum { MOST_STEPS = 1 << 19, MOST_LOGGED_ENTRIES = 1 << 25 };

typedef struct {
    native_visitor visitor;
    const method_request *request;
    shadow_stack shadow;
    logged_step *steps;
    size_t step_count;
    uint64_t *room, *end; /* For the entries that are logged. */
    bool full;
} stepped_run;

static bool on_step(void *state, const ucontext_t *at, step_arrival arrival) {
    stepped_run *self = state;
    bool followed = shadow_follow(&self->shadow, at, arrival);
    size_t count = 1 + self->shadow.top->depth + SPARE_ENTRIES;
    self->full = !followed || self->step_count == MOST_STEPS ||
                 2 * (2 * count + MOST_HANDLER_FRAMES) > (size_t)(self->end - self->room);
    if (self->full || !shadow_is_settled(&self->shadow))
        return !self->full;
    logged_step *step = &self->steps[self->step_count++];
    *step = (logged_step){context_pc(at), context_trampoline(at), .top = self->shadow.top};
    if (self->request->subject->exports.capture_at)
        step->answers[FROM_CONTEXT] = captures_take(self->request, at, count, &self->room);
    step->answers[FROM_HANDLER] =
        captures_take(self->request, NULL, count + MOST_HANDLER_FRAMES, &self->room);
    return true;
}

static void step_from_root(native_visitor *visitor, bool entering) {
    if (entering)
        stepper_start(on_step, visitor);
    else
        stepper_stop();
}

static bool make_no_call(native_visitor *visitor, fc_truth truth, native_call *call) {
    (void)visitor, (void)truth, (void)call;
    return false;
}

static bool step_library_calls(native_visitor *visitor, fc_truth truth, native_call *call) {
    (void)truth, (void)call;
    stepper_start(on_step, visitor);
    make_library_calls();
    stepper_stop();
    return false;
}

static bool run_stepped(const method_request *request, native_visitor visitor,
                        fc_problem *problem) {
    static stepped_run empty;
    if (!empty.steps) {
        empty.shadow.room = MOST_STEPS;
        empty.shadow.frames = pages_fenced(MOST_STEPS * sizeof(shadow_frame), PAGES_GRAIN);
        empty.steps = pages_fenced(MOST_STEPS * sizeof *empty.steps, PAGES_GRAIN);
        empty.room = pages_fenced(MOST_LOGGED_ENTRIES * sizeof *empty.room, PAGES_GRAIN);
        empty.end = empty.room + MOST_LOGGED_ENTRIES;
    }
    stepped_run self = empty;
    self.visitor = visitor;
    self.request = request;
    if (!captures_build(request, request->shape, &self.visitor, problem))
        return false;
    if (self.full)
        return problem_refuse(problem,
                              "stepping is limited to %d instructions and %d captured addresses",
                              MOST_STEPS, MOST_LOGGED_ENTRIES);
    query_score score = {.request = request};
    step_log_judge(&score, self.steps, self.step_count);
    score_finish(&score);
    return true;
}

static bool ask_every_instruction(const method_request *request, fc_problem *problem) {
    if (!request->source->machine->can_be_stepped(request->shape))
        return true;
    /* A rehearsal binds the frames' PLT stubs, or a fault in the loader would be put down to each
     * kind that calls libc. */
    return captures_build(request, request->shape, &(native_visitor){.next_call = make_no_call},
                          problem) &&
           run_stepped(request,
                       (native_visitor){.next_call = make_no_call, .at_root = step_from_root},
                       problem);
}

static bool ask_every_library_instruction(const method_request *request, fc_problem *problem) {
    if (request->shape->count)
        return true;
    return run_stepped(request, (native_visitor){.next_call = step_library_calls}, problem);
}

static const char *unavailable(const loaded_subject *subject) {
    (void)subject;
    return stepper_unavailable();
}

static const method_variant variants[] = {
    {{"every-instruction",
      .own = {.windows = 1, .shallow_windows = 12, .deepest = 3, .each_variant = true}},
     .ask = ask_every_instruction},
    {{"every-instruction-libc", .own = {.windows = 1}}, .ask = ask_every_library_instruction},
};

const method_type step_method = {CAPTURES_METHOD("step", "every-instruction"),
                                 .unavailable = unavailable, .variants = variants,
                                 .variant_count = FC_COUNT(variants)};
