/* The metric "time": base and head take short turns on one core, in many pairs of processes. */
#ifndef FRAMECHECK_GATE_PAIRED_H
#define FRAMECHECK_GATE_PAIRED_H

#include "supervisor/gate/comparison.h"

/* The chance, for a whole run, that a steady ratio is ever outside its interval. */
#define PAIRED_RISK 0.01

/* A difference of a clock cycle or so comes and goes with the alignment of code. No threshold is
 * finer than this many nanoseconds a capture. */
#define PAIRED_LEAST_NS 0.5

/* Samples every comparison until its interval decides it or the seconds of the budget are spent. A
 * budget of 0 is chosen to suit the comparisons. It may raise a comparison's threshold. */
void paired_measure(gate_run *run, double budget);

#endif
