#include "families/native_safety/interruption.h"
#include "fixtures/native/x86_64/stepper.h"
#include "support/memory.h"
#include <signal.h>

/* An unwinder that blocks signals for most of its work is followed this far. */
enum { MOST_STEPS = 3 * MOST_INTERRUPTIONS };

static struct {
    answer_sheet *sheet;
    interrupter *by;
    const char *detail;
    native_capture *function;
    uint64_t caller_sp;
    size_t steps;
} current;

static bool on_step(void *state, const ucontext_t *at, step_arrival arrival) {
    (void)state, (void)arrival;
    if (!current.by)
        return false;
    if (!current.caller_sp || context_sp(at) >= current.caller_sp)
        return true; /* Not inside the subject. */
    note_progress(current.sheet->request);
    if (sigismember(&at->uc_sigmask, SIGPROF))
        return ++current.steps < MOST_STEPS;
    bool more = current.by->interrupt(current.by);
    return ++current.by->count < MOST_INTERRUPTIONS && ++current.steps < MOST_STEPS && more;
}

static size_t call_stepped(void **out, size_t skip, size_t count) {
    const native_request *request = current.sheet->request;
    volatile uint64_t *caller_sp = &current.caller_sp;
    fc_enter_subject(request->driver->activity, request->index);
    stepper_start(on_step, NULL);
    *caller_sp = (uint64_t)stack_pointer();
    size_t result = current.function(out, skip, count);
    *caller_sp = 0;
    stepper_stop();
    fc_leave_subject(request->driver->activity);
    return result;
}

static void judge_call(native_truth truth, const native_call *call) {
    fc_trace answer;
    if (!native_answer(current.sheet->request->subject, call, &answer)) {
        sheet_fault(current.sheet, FC_OVERRUN, current.detail);
        return;
    }
    entry_list entries =
        truth_behind(&(native_entry){.gap = 1}, 1, truth); /* call_stepped's frame. */
    sheet_judge(current.sheet, (native_truth){entries.items, entries.count}, answer,
                current.detail);
    free(entries.items);
}

static bool next_call(native_visitor *visitor, native_truth truth, native_call *call) {
    (void)visitor;
    if (call->function) {
        judge_call(truth, call);
        return false;
    }
    *call = native_call_for(current.sheet->request->subject, truth, (fc_query){.count = FC_ALL});
    current.function = call->function;
    call->function = call_stepped;
    return true;
}

bool judge_interrupted_capture(answer_sheet *sheet, interrupter *by, const char *detail,
                               fc_problem *problem) {
    current.sheet = sheet;
    current.by = by;
    current.detail = detail;
    current.steps = 0;
    return native_stack_run(sheet->request->shape, &(native_visitor){.next_call = next_call},
                            problem);
}
