/* Naming the difference between an answer and what was expected. */
#ifndef FRAMECHECK_JUDGE_NAMING_H
#define FRAMECHECK_JUDGE_NAMING_H

#include "core/judge/rules.h"
#include "core/judge/trace.h"
#include "framecheck/faults.h"

/* Returns the first fault that fits, in the order of docs/checking.md, or FC_NO_FAULT if the two
 * are equal. `expected` is the window of `whole` that begins at `skip`. */
fc_fault naming_fault(const entry_rules *rules, fc_trace expected, fc_trace actual, fc_trace whole,
                      size_t skip);

#endif
