/* Putting timings in order. */
#ifndef FRAMECHECK_TIMING_RANKING_H
#define FRAMECHECK_TIMING_RANKING_H

#include "framecheck/results.h"

/* Ranks the right answers among those to the same case. A rank is one more than the number of
 * subjects that are clearly faster, and subjects whose intervals overlap are tied. */
void ranking_apply(fc_timing *timings, size_t count);

#endif
