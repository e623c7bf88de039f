/* From measured comparisons to the comparisons in the results. */
#ifndef FRAMECHECK_GATE_VERDICTS_H
#define FRAMECHECK_GATE_VERDICTS_H

#include "supervisor/gate/comparison.h"

/* Adds the comparisons of cost, then of growth, then of allocations. A comparison that was not
 * measured is inconclusive, or has a note if a wrong answer is why. */
void verdicts_add(const gate_run *run, const char *metric, fc_results *results);

#endif
