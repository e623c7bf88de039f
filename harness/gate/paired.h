/* The metric "time": base and head take short turns on one core, in many pairs of processes. */
#ifndef FRAMECHECK_PAIRED_H
#define FRAMECHECK_PAIRED_H

#include "gate/contest.h"

/* The chance, for a whole run, that a steady ratio is ever outside its interval. */
#define PAIRED_RISK 0.01

/* A difference of a clock cycle or so comes and goes with the alignment of code. No threshold is
 * finer than this many nanoseconds a capture. */
#define PAIRED_LEAST_NS 0.5

/* Samples every contest until its interval decides it or the seconds of the budget are spent. A
 * budget of 0 is chosen to suit the contests. It may raise a contest's threshold. */
void paired_measure(match *game, double budget);

#endif
