/* What the APIs of this folder share: judging many captures as the answer to one query. */
#ifndef FRAMECHECK_SHARED_ANSWERS_H
#define FRAMECHECK_SHARED_ANSWERS_H

#include "core/judge/judge.h"
#include "stacks/native/alignment.h"
#include "stacks/native/native_family.h"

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

/* The whole backtrace and, where the query is for less, its window from the same call site. */
typedef struct {
    fc_trace whole, window;
    bool overran;
} capture_pair;

static inline bool asks_for_everything(const native_request *request) {
    return request->query.skip == 0 && request->query.count == FC_ALL;
}

static inline bool sheet_has_fault(const answer_sheet *sheet) {
    return sheet->told[0];
}

/* From within a call that is slow only because it is being traced, so that it is not a hang. */
static inline void note_progress(const native_request *request) {
    request->driver->activity->beat += 2;
}

/* Judges the whole backtrace by the truth and, if that is right, the window by it. The first answer
 * with each fault is passed on, with `detail`. */
judgement sheet_judge(answer_sheet *sheet, native_truth truth, const capture_pair *answers,
                      const char *detail);
/* A fault that no comparison shows. */
void sheet_fault(answer_sheet *sheet, fc_fault fault, const char *detail);
/* Judges a window by a whole backtrace that is taken to be right. */
judgement sheet_judge_window(answer_sheet *sheet, fc_trace whole, fc_query query, fc_trace window,
                             const char *detail);
/* Adds figures for how many captures were judged and how many were right, and counts afresh. */
void sheet_add_score(answer_sheet *sheet, const char *about);
/* Passes on the figures, which also answers a query that had no fault, and frees the sheet. */
void sheet_hand_in(answer_sheet *sheet);

/* A truth on the heap: `count` inner entries, then those of `outer`. */
entry_list truth_behind(const native_entry *inner, size_t count, native_truth outer);

/* A call for a window of a backtrace with fewer than `all` entries, with no buffer yet. */
native_call call_within(const native_subject *subject, size_t all, fc_query query);

/* Makes that call, through framecheck_capture_at if there is a context. */
__attribute__((always_inline)) static inline size_t call_subject(const native_subject *subject,
                                                                 const ucontext_t *at, void **out,
                                                                 size_t skip, size_t count) {
    return at ? subject->capture_at(at, out, skip, count) : subject->capture(out, skip, count);
}

/* Answers the request through the guarded buffer, and keeps the answers at `*room`, which it moves
 * on by at most 2 * `all` entries. Safe in a signal handler. */
capture_pair capture_guarded(const native_request *request, const ucontext_t *at, size_t all,
                             uint64_t **room);

/* The answer of a finished call, copied to `*room` likewise. False after an overrun. */
bool keep_answer(const native_subject *subject, const native_call *call, uint64_t **room,
                 fc_trace *answer);

#endif
