/* The safety API: observes the first capture of the process, of a thread, and warm ones. */
#include "fixtures/native/kinds.h"
#include "framecheck/figures.h"
#include "methods/shared/answers.h"
#include "methods/shared/fresh_thread.h"
#include "methods/shared/observation.h"
#include "methods/shared/safety_apis.h"
#include "platform/tripwires.h"
#include "stacks/guard.h"
#include "support/heap.h"
#include "support/text.h"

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
    observation totals[ENTRY_POINTS][MOMENTS];
    size_t calls[ENTRY_POINTS][MOMENTS];
} safety_run;

static moment next_moment(entry_point entry) {
    static bool process_has_called[ENTRY_POINTS];
    static _Thread_local bool thread_has_called[ENTRY_POINTS];
    moment now = thread_has_called[entry]    ? WARM
                 : process_has_called[entry] ? FIRST_IN_THREAD
                                             : FIRST_IN_PROCESS;
    process_has_called[entry] = thread_has_called[entry] = true;
    return now;
}

static void add_up(observation *total, const observation *latest) {
    total->stack_bytes = fc_max(total->stack_bytes, latest->stack_bytes);
    for (size_t i = 0; i < latest->count; i++)
        observation_note(total, latest->seen[i].what, latest->seen[i].amount);
}

static bool next_call(native_visitor *visitor, native_truth truth, native_call *call) {
    safety_run *self = (safety_run *)visitor;
    const native_request *request = self->sheet.request;
    if (self->calls_made) {
        add_up(&self->totals[self->latest.entry][self->now], &self->latest);
        if (!guard_intact())
            sheet_fault(&self->sheet, FC_OVERRUN, NULL);
    }
    if (self->calls_made == self->calls_wanted)
        return false;
    self->now = next_moment(self->latest.entry);
    self->latest.block_signals = self->calls_made % 2;
    self->latest.measure_stack = self->plain && self->calls_made < 2;
    self->calls_made++;
    self->calls[self->latest.entry][self->now]++;
    *call = observed_call(request, native_call_for(request->subject, truth, request->query),
                          &self->latest);
    return true;
}

static void make_calls(void *state) {
    safety_run *self = state;
    self->calls_made = 0;
    self->built = native_stack_run(self->sheet.request->shape, &self->visitor, self->problem);
}

static void describe_use(text *to, const hazard_use *seen) {
    if (seen->what == &descriptor_hazard)
        text_add(to, "%zu left open", (size_t)seen->amount);
    else if (seen->amount)
        text_add(to, "%s of %zu bytes", seen->what->name, (size_t)seen->amount);
    else
        text_add(to, "%s%s", seen->what->name,
                 fc_fault_is(seen->what->fault, FC_CLASS_SIDE_EFFECT) ? " changed" : "");
}

/* Such as "In the first call in a thread: mmap of 262144 bytes." */
static void describe_moment(text *to, const observation *total, fc_fault fault, moment when) {
    size_t listed = 0;
    for (const hazard_use *seen = total->seen; seen < total->seen + total->count; seen++) {
        if (seen->what->fault != fault)
            continue;
        if (listed++)
            text_add(to, ", ");
        else
            text_add(to, "%sIn %s %s: ", to->count ? " " : "", when == WARM ? "a" : "the",
                     moment_names[when]);
        describe_use(to, seen);
    }
    if (listed)
        text_add(to, ".");
}

/* Where both functions have the fault, the first speaks for the two. */
static void report_fault(safety_run *self, fc_fault fault) {
    text detail = {0};
    for (entry_point entry = 0; entry < ENTRY_POINTS && !detail.count; entry++) {
        for (moment when = 0; when < MOMENTS; when++)
            describe_moment(&detail, &self->totals[entry][when], fault, when);
        if (detail.count && entry == THROUGH_CAPTURE_AT)
            text_add(&detail, " Only framecheck_capture_at does this.");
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
    for (const hazard_use *seen = total->seen; seen < total->seen + total->count; seen++)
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

static bool observe_entry_point(safety_run *self, entry_point entry) {
    const native_request *request = self->sheet.request;
    self->latest.entry = entry;
    self->calls_wanted =
        request->shape->count == 0 && asks_for_everything(request) ? CALLS_ON_EMPTY_STACK : CALLS;
    make_calls(self);
    self->calls_wanted = 1;
    return self->built && fresh_thread_run(make_calls, self, self->problem) && self->built;
}

bool ask_safety(const native_request *request, fc_problem *problem) {
    safety_run self = {.visitor = {.next_call = next_call},
                       .sheet = {.request = request},
                       .problem = problem,
                       .plain = is_plain(request->shape)};
    if (!observation_prepare(request->subject, problem))
        return false;
    for (entry_point entry = 0; entry <= last_entry_point(request->subject); entry++)
        if (!observe_entry_point(&self, entry))
            return false;
    for (fc_fault fault = 0; fault < FC_FAULT_COUNT; fault++)
        report_fault(&self, fault);
    for (entry_point entry = 0; entry < ENTRY_POINTS; entry++)
        for (moment when = 0; when < MOMENTS; when++)
            add_figures(&self.sheet, moment_names[when], &self.totals[entry][when],
                        self.calls[entry][when]);
    sheet_hand_in(&self.sheet);
    return true;
}
