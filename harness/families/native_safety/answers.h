/* What the APIs of this folder share: judging many captures as the answer to one query. */
#ifndef FRAMECHECK_SAFETY_ANSWERS_H
#define FRAMECHECK_SAFETY_ANSWERS_H

#include "families/native/alignment.h"
#include "families/native/native_family.h"
#include "judge/judge.h"

typedef FC_LIST(native_entry) entry_list;

/* The flags of an instruction that is reached through a signal frame. */
enum { INTERRUPTED_BY_SIGNAL = NATIVE_INTERRUPTED | NATIVE_NO_FRAME_POINTER | NATIVE_PASSED_OVER };

/* Collects the outcomes of one query, and passes on the first of each fault, and one limit. */
typedef struct {
    const native_request *request;
    native_addresses expected;
    uint32_t told[2];                /* The faults passed on so far, without and with a limit. */
    size_t captures, right, excused; /* Since the last score. */
    fc_figures figures;
} answer_sheet;

/* These APIs compare whole backtraces, and leave any other window unanswered. */
static inline bool asks_for_everything(const native_request *request) {
    return request->query.skip == 0 && request->query.count == FC_ALL;
}

/* From within a call that is slow only because it is being traced, so that it is not a hang. */
static inline void note_progress(const native_request *request) {
    request->driver->activity->beat += 2;
}

/* Judges a whole backtrace. If it is the first with its fault, it is passed on with `detail`. */
judgement sheet_judge(answer_sheet *sheet, native_truth truth, fc_trace answer, const char *detail);
/* A fault that no comparison shows. */
void sheet_fault(answer_sheet *sheet, fc_fault fault, const char *detail);
/* Two answers that should have been the same. */
void sheet_difference(answer_sheet *sheet, fc_trace expected, fc_trace actual, const char *detail);
/* Adds figures for how many captures were judged and how many were right, and counts afresh. */
void sheet_add_score(answer_sheet *sheet, const char *about);
/* Passes on the figures, which also answers a query that had no fault, and frees the sheet. */
void sheet_hand_in(answer_sheet *sheet);

/* A truth on the heap: `count` inner entries, then those of `outer`. */
entry_list truth_behind(const native_entry *inner, size_t count, native_truth outer);

/* A call for the first `count` entries, with no buffer yet. */
native_call call_for_first(const native_subject *subject, size_t count);

/* Calls the subject, with `at` or else from here, into the guarded buffer. False after an overrun.
 * Safe in a signal handler. */
bool capture_guarded(const native_request *request, const ucontext_t *at, size_t count,
                     fc_trace *answer);

#endif
