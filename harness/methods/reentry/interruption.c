#include "methods/reentry/interruption.h"
#include "fixtures/native/trail.h"
#include "platform/stepper.h"
#include "stacks/guard.h"
#include "support/heap.h"
#include <signal.h>

/* An unwinder that blocks signals for most of its work is followed this far. */
enum { MOST_STEPS = 3 * MOST_INTERRUPTIONS };

/* Between the leaf and the subject or its context. */
enum { OWN_FRAMES = 3 };

typedef enum { WHOLE, WINDOW, INTERRUPTED_WINDOW, CAPTURES } capture_number;

static struct {
    answer_sheet *sheet;
    interrupter *by;
    capture_number capture;
    uint64_t caller_sp;
    size_t steps, all;
    uint64_t *entries, *room;
    fc_trace answers[CAPTURES];
    bool overran;
} current;

static bool on_step(void *state, const ucontext_t *at, step_arrival arrival) {
    (void)state, (void)arrival;
    if (current.capture != INTERRUPTED_WINDOW)
        return false;
    if (!current.caller_sp || context_sp(at) >= current.caller_sp)
        return true; /* Not inside the subject. */
    note_progress(current.sheet->request);
    if (sigismember(&at->uc_sigmask, SIGPROF))
        return ++current.steps < MOST_STEPS;
    bool more = current.by->interrupt(current.by);
    return ++current.by->count < MOST_INTERRUPTIONS && ++current.steps < MOST_STEPS && more;
}

static size_t call_stepped(const ucontext_t *at, void **out, size_t skip, size_t count) {
    const native_request *request = current.sheet->request;
    volatile uint64_t *caller_sp = &current.caller_sp;
    fc_enter_subject(request->driver->activity, request->index);
    stepper_start(on_step, NULL);
    *caller_sp = (uint64_t)stack_pointer();
    size_t result = call_subject(request->subject, at, out, skip, count);
    *caller_sp = 0;
    stepper_stop();
    fc_leave_subject(request->driver->activity);
    return result;
}

static size_t call_through_entry(void **out, size_t skip, size_t count) {
    size_t result = call_through(current.by->entry, call_stepped, out, skip, count);
    KEEP_FRAME();
    return result;
}

/* A subject that is wrong when left alone can show nothing more when interrupted. */
static void judge_captures(native_truth stack) {
    static const char *const undisturbed[ENTRY_POINTS] = {
        "This capture was not interrupted.",
        "Through framecheck_capture_at, which was not interrupted."};
    answer_sheet *sheet = current.sheet;
    const fc_trace *answers = current.answers;
    entry_list truth = truth_behind(&(native_entry){.gap = OWN_FRAMES}, 1, stack);
    judgement verdict =
        sheet_judge(sheet, (native_truth){truth.items, truth.count},
                    &(capture_pair){answers[WHOLE], answers[WINDOW], current.overran},
                    current.overran ? current.by->detail : undisturbed[current.by->entry]);
    free(truth.items);
    if (verdict.fault && !verdict.limit)
        return;
    sheet->captures++;
    sheet->right += !sheet_judge_window(sheet, answers[WINDOW], (fc_query){.count = FC_ALL},
                                        answers[INTERRUPTED_WINDOW], current.by->detail)
                         .fault;
}

static bool next_call(native_visitor *visitor, native_truth truth, native_call *call) {
    (void)visitor;
    const native_request *request = current.sheet->request;
    if (call->function) {
        fc_trace *answer = &current.answers[current.capture++];
        current.overran |= !keep_answer(request->subject, call, &current.room, answer);
    } else {
        current.all = native_count_for_all(truth) + OWN_FRAMES;
        current.room = current.entries =
            heap_zeroed(CAPTURES * current.all, sizeof *current.entries);
    }
    if (current.capture == CAPTURES) {
        judge_captures(truth);
        return false;
    }
    *call = call_within(request->subject, current.all,
                        current.capture == WHOLE ? (fc_query){.count = FC_ALL} : request->query);
    call->out = (void **)guard_prepare(native_room(request->subject, call));
    call->function = call_through_entry;
    return true;
}

bool judge_interrupted_capture(answer_sheet *sheet, interrupter *by, fc_problem *problem) {
    current = (__typeof__(current)){.sheet = sheet, .by = by};
    by->count = 0;
    bool built =
        native_stack_run(sheet->request->shape, &(native_visitor){.next_call = next_call}, problem);
    free(current.entries);
    return built;
}
