/* Laying a truth that has gaps beside a subject's whole answer. */
#ifndef FRAMECHECK_JUDGE_ALIGNMENT_H
#define FRAMECHECK_JUDGE_ALIGNMENT_H

#include "core/judge/traits.h"

/* Sets `expected` to the truth, with each gap filled by those entries of the answer that it
 * matches. The answer is right exactly when the two are then equal. Returns how much of the answer
 * the truth reaches over. */
size_t alignment_make(const entry_rules *rules, const fc_traits *traits, fc_truth truth,
                      fc_trace answer, trace_buffer *expected);

#endif
