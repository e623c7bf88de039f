/* Judges what a gate measured, and writes it into the results. */
#ifndef FRAMECHECK_GATE_VERDICTS_H
#define FRAMECHECK_GATE_VERDICTS_H

#include "supervisor/gate/gate_run.h"

/* Adds the rows for cost, then for growth, for allocations and for spikes. A comparison that was
 * not measured is inconclusive, or an omission if a wrong answer is why. */
void verdicts_add(const gate_run *run, fc_metric metric, fc_results *results);

#endif
