/* The safety API: observes the first capture of the process, of a thread, and warm ones. */
#include "families/native_safety/answers.h"
#include "families/native_safety/fresh_thread.h"
#include "families/native_safety/observation.h"
#include "families/native_safety/safety_apis.h"
#include "fixtures/native/kinds.h"
#include "fixtures/native/x86_64/tripwires.h"
#include "framecheck/figures.h"
#include "support/memory.h"
#include "support/text.h"
#include "worker/guard.h"

typedef enum { FIRST_IN_PROCESS, FIRST_IN_THREAD, WARM, MOMENTS } moment;

static const char *const moment_names[MOMENTS] = {FC_FIRST_IN_PROCESS, FC_FIRST_IN_THREAD, FC_WARM};

/* The empty stack is cheap, so it also shows what happens only once in many calls. */
enum { CALLS = 2, CALLS_ON_EMPTY_STACK = 260 };

typedef struct {
    native_visitor visitor;
    answer_sheet sheet;
    fc_problem *problem;
    size_t calls_made, calls_wanted;
    bool plain, built;
    moment now;
    observation latest;
    observation totals[MOMENTS];
    size_t calls[MOMENTS];
} survey;

static moment next_moment(void) {
    static bool process_has_captured;
    static _Thread_local bool thread_has_captured;
    moment now = thread_has_captured    ? WARM
                 : process_has_captured ? FIRST_IN_THREAD
                                        : FIRST_IN_PROCESS;
    process_has_captured = thread_has_captured = true;
    return now;
}

static void add_up(observation *total, const observation *latest) {
    total->stack_bytes = fc_max(total->stack_bytes, latest->stack_bytes);
    for (size_t i = 0; i < latest->count; i++)
        observation_note(total, latest->seen[i].what, latest->seen[i].amount);
}

static bool next_call(native_visitor *visitor, native_truth truth, native_call *call) {
    survey *self = (survey *)visitor;
    const native_request *request = self->sheet.request;
    if (self->calls_made) {
        add_up(&self->totals[self->now], &self->latest);
        if (!guard_intact())
            sheet_fault(&self->sheet, FC_OVERRUN, NULL);
    }
    if (self->calls_made == self->calls_wanted)
        return false;
    self->now = next_moment();
    self->latest.block_signals = self->calls_made % 2;
    self->latest.measure_stack = self->plain && self->calls_made < 2;
    self->calls_made++;
    self->calls[self->now]++;
    *call = observed_call(request, native_call_for(request->subject, truth, request->query),
                          &self->latest);
    return true;
}

static void make_calls(void *state) {
    survey *self = state;
    self->calls_made = 0;
    self->built = native_stack_run(self->sheet.request->shape, &self->visitor, self->problem);
}

static void describe_sighting(text *to, const sighting *seen) {
    if (seen->what == &descriptor_hazard)
        text_add(to, "%zu left open", (size_t)seen->amount);
    else if (seen->amount)
        text_add(to, "%s of %zu bytes", seen->what->name, (size_t)seen->amount);
    else
        text_add(to, "%s%s", seen->what->name, seen->what->fault > FC_LOCKS ? " changed" : "");
}

/* Such as "In the first call in a thread: mmap of 262144 bytes. In a warm call: malloc, free." */
static void report_fault(survey *self, fc_fault fault) {
    text detail = {0};
    for (moment when = 0; when < MOMENTS; when++) {
        const observation *total = &self->totals[when];
        size_t listed = 0;
        for (const sighting *seen = total->seen; seen < total->seen + total->count; seen++) {
            if (seen->what->fault != fault)
                continue;
            if (listed++)
                text_add(&detail, ", ");
            else
                text_add(&detail, "%sIn %s %s: ", detail.count ? " " : "",
                         when == WARM ? "a" : "the", moment_names[when]);
            describe_sighting(&detail, seen);
        }
        if (listed)
            text_add(&detail, ".");
    }
    if (detail.count)
        sheet_fault(&self->sheet, fault, text_string(&detail));
    free(detail.items);
}

static void add_figures(answer_sheet *sheet, const char *moment_name, const observation *total,
                        size_t calls) {
    if (calls)
        PUSH(sheet->figures,
             (fc_figure){.name = FC_OBSERVED, .about = moment_name, .value = calls});
    for (const sighting *seen = total->seen; seen < total->seen + total->count; seen++)
        PUSH(sheet->figures, (fc_figure){.name = moment_name,
                                         .about = seen->what->name,
                                         .fault = fc_fault_name(seen->what->fault),
                                         .unit = seen->what == &descriptor_hazard ? "left open"
                                                 : seen->what->size_arguments     ? "bytes"
                                                                                  : NULL,
                                         .value = seen->amount,
                                         .is_peak = true});
    if (total->stack_bytes)
        PUSH(sheet->figures, (fc_figure){.name = FC_PEAK_STACK,
                                         .about = moment_name,
                                         .unit = "bytes",
                                         .value = total->stack_bytes,
                                         .is_peak = true});
}

static bool is_plain(const fc_shape *shape) {
    FC_EACH (link, *shape)
        if (link->kind != NATIVE_PLAIN)
            return false;
    return true;
}

const char *observing_unavailable(const native_subject *subject) {
    (void)subject;
    return tripwires_unavailable();
}

bool ask_safety(const native_request *request, fc_problem *problem) {
    survey self = {.visitor = {.next_call = next_call},
                   .sheet = {.request = request},
                   .problem = problem,
                   .calls_wanted = request->shape->count ? CALLS : CALLS_ON_EMPTY_STACK,
                   .plain = is_plain(request->shape)};
    if (!observation_prepare(problem))
        return false;
    make_calls(&self);
    self.calls_wanted = 1;
    if (!self.built || !fresh_thread_run(make_calls, &self, problem) || !self.built)
        return false;
    for (fc_fault fault = FC_ALLOCATES; fault < FC_FAULT_COUNT; fault++)
        report_fault(&self, fault);
    for (moment when = 0; when < MOMENTS; when++)
        add_figures(&self.sheet, moment_names[when], &self.totals[when], self.calls[when]);
    sheet_hand_in(&self.sheet);
    return true;
}
