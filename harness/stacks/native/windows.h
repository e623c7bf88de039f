/* Judging the answers given on one stack. A window before the first gap is judged by the truth
 * alone; any other must be a slice of the subject's own full answer, once that is accepted. */
#ifndef FRAMECHECK_NATIVE_WINDOWS_H
#define FRAMECHECK_NATIVE_WINDOWS_H

#include "stacks/native/alignment.h"

typedef struct {
    native_truth truth;
    const fc_traits *traits;
    size_t all;             /* A count that stands for "all". */
    size_t before_gap;      /* How many entries the truth has before its first gap. */
    native_addresses whole; /* The truth, aligned with the full answer if there is one. */
    native_addresses full;  /* The subject's last full answer. */
    /* The lengths of `whole` and `full` without what lies beyond the subject's declared limits. */
    size_t whole_promised, full_promised;
    bool has_full, full_past_end, full_overran;
    size_t trusted; /* How many entries of `whole` are certain; SIZE_MAX if its end is too. */
} native_windows;

native_windows native_windows_open(native_truth truth, const fc_traits *traits);
void native_windows_close(native_windows *windows);

bool native_is_full_query(const native_windows *windows, fc_query query);
/* Whether the subject must be asked for everything, to judge this answer or to explain it. */
bool native_needs_full_answer(const native_windows *windows, fc_query query, fc_trace answer);
void native_take_full_answer(native_windows *windows, fc_trace answer, bool overran);

/* An answer lies in the guarded buffer, which the next call reuses. */
void native_copy_answer(fc_trace answer, native_addresses *copy);

/* Whether the full answer is wrong, and this is merely the matching slice of it. */
bool native_repeats_wrong_answer(const native_windows *windows, fc_query query, fc_trace answer);

/* The outcome, less its index. If all that is wrong is the full answer, which this query was not,
 * the outcome is that answer's and `instead` is set. */
fc_outcome native_judge_window(const native_windows *windows, fc_query query, fc_trace answer,
                               bool overran);

#endif
