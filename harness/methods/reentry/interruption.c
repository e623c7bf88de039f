#include "methods/reentry/interruption.h"
#include "fixtures/native/trail.h"
#include "platform/stepper.h"

#include "support/heap.h"
#include <signal.h>

/* An unwinder that blocks signals for most of its work is followed this far. */
enum { MOST_STEPS = 3 * MOST_INTERRUPTIONS };

/* Between the leaf and the subject or its context. */
enum { OWN_FRAMES = 3 };

typedef enum { WHOLE, WINDOW, INTERRUPTED_WINDOW, CAPTURES } capture_number;

static struct {
    query_score *score;
    interrupter *by;
    capture_number capture;
    uint64_t caller_sp;
    size_t steps, all;
    uint64_t *entries, *room;
    fc_answer answers[CAPTURES];
} current;

static bool on_step(void *state, const ucontext_t *at) {
    (void)state;
    if (current.capture != INTERRUPTED_WINDOW)
        return false;
    if (!current.caller_sp || context_sp(at) >= current.caller_sp)
        return true; /* Not inside the subject. */
    captures_note_progress(current.score->request);
    if (sigismember(&at->uc_sigmask, SIGPROF))
        return ++current.steps < MOST_STEPS;
    bool more = current.by->interrupt(current.by);
    return ++current.by->count < MOST_INTERRUPTIONS && ++current.steps < MOST_STEPS && more;
}

static size_t call_stepped(const ucontext_t *at, void **out, size_t skip, size_t count) {
    const method_request *request = current.score->request;
    volatile uint64_t *caller_sp = &current.caller_sp;
    activity_enter_subject(request->activity, request->index);
    stepper_start(on_step, NULL);
    *caller_sp = (uint64_t)context_stack_pointer();
    size_t result = captures_call(request->subject, at, out, skip, count);
    *caller_sp = 0;
    stepper_stop();
    activity_leave_subject(request->activity);
    return result;
}

static size_t call_through_entry(void **out, size_t skip, size_t count) {
    size_t result = entry_point_call(current.by->entry, call_stepped, out, skip, count);
    KEEP_FRAME();
    return result;
}

/* A subject that is wrong when left alone can show nothing more when interrupted. */
static void judge_captures(fc_truth stack) {
    static const char *const undisturbed[ENTRY_POINTS] = {
        "This capture was not interrupted.",
        "Through framecheck_capture_at, which was not interrupted."};
    query_score *score = current.score;
    const fc_answer *answers = current.answers;
    fc_truth_list truth = captures_truth_behind(&(fc_truth_entry){.gap = OWN_FRAMES}, 1, stack);
    fc_outcome outcome =
        score_pair(score, (fc_truth){truth.items, truth.count},
                   (capture_pair){answers[WHOLE], answers[WINDOW]}, undisturbed[current.by->entry]);
    free(truth.items);
    if (outcome.fault && !outcome.limit)
        return;
    score->captures++;
    score->right += score_against(score, answers[WINDOW].trace, answers[INTERRUPTED_WINDOW],
                                  current.by->detail);
}

static fc_query window_in_hand(void) {
    return current.capture == WHOLE ? (fc_query){.count = FC_ALL} : current.score->request->query;
}

static bool next_call(native_visitor *visitor, fc_truth truth, native_call *call) {
    (void)visitor;
    const method_request *request = current.score->request;
    if (call->function) {
        current.answers[current.capture] =
            captures_keep(request, call, window_in_hand(), &current.room);
        current.capture++;
    } else {
        current.all = expectation_count_for_all(truth) + OWN_FRAMES;
        current.room = current.entries =
            heap_zeroed(CAPTURES * current.all, sizeof *current.entries);
    }
    if (current.capture == CAPTURES) {
        judge_captures(truth);
        return false;
    }
    *call = call_guarded(request->subject,
                         call_within(request->subject, current.all, window_in_hand()));
    call->function = call_through_entry;
    return true;
}

bool interruption_run(query_score *score, interrupter *by, fc_problem *problem) {
    current = (__typeof__(current)){.score = score, .by = by};
    by->count = 0;
    bool built = captures_build(score->request, score->request->shape,
                                &(native_visitor){.next_call = next_call}, problem);
    free(current.entries);
    return built;
}
