/* The metric "time": base and head take short turns on one core, in many pairs of processes. */
#ifndef FRAMECHECK_TIMING_PAIRED_H
#define FRAMECHECK_TIMING_PAIRED_H

#include "supervisor/timing/comparison.h"

/* A difference of a clock cycle or so comes and goes with the alignment of code. No threshold is
 * finer than this many nanoseconds a capture. */
#define PAIRED_LEAST_NS 0.5

/* Samples every comparison that can be measured until its interval decides it, or the seconds of
 * the budget are spent. A budget of 0 is chosen to suit the comparisons. It may raise a
 * comparison's threshold. A crash or an error is recorded in the preflight of its side. */
void paired_decide(comparison *comparisons, size_t count, uint64_t seed, double budget);

/* Takes the few pairs that give a comparison its costs and its ratio, but no interval. Returns
 * false if it could not be measured. */
bool paired_estimate(comparison *one, uint64_t seed);

#endif
