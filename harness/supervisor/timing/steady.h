/* A shared machine can run twice as fast for a moment, which a few processes do not average out.
 * Two cases that take turns meet the same speed, so their ratio is steady where their times are
 * not. */
#ifndef FRAMECHECK_TIMING_STEADY_H
#define FRAMECHECK_TIMING_STEADY_H

#include "supervisor/timing/cell.h"

/* Times each cell of one series in turns with the next, and gives `timings` those ratios. Their
 * level is the median of what the cells' own times imply. If a ratio cannot be had, nothing
 * changes. */
void steady_series(const cell *cells, size_t count, uint64_t seed, fc_timing *timings);

#endif
