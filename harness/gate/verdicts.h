/* From measured contests to the comparisons in the results. */
#ifndef FRAMECHECK_VERDICTS_H
#define FRAMECHECK_VERDICTS_H

#include "gate/contest.h"

/* Adds the comparisons of cost, then of growth, then of allocations. A contest that was not
 * measured is inconclusive, or has a note if a wrong answer is why. */
void verdicts_add(const match *game, const char *metric, fc_results *results);

#endif
