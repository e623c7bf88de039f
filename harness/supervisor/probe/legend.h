/* Saying in words what a stack is made of. */
#ifndef FRAMECHECK_PROBE_LEGEND_H
#define FRAMECHECK_PROBE_LEGEND_H

#include "framecheck/results.h"
#include "framecheck/shape.h"

/* Returns a line for each different link of a shape, outermost first, in kept memory. Links that
 * differ only in a number share one. Text that is no shape has none. */
fc_legend legend_of(const fc_vocabulary *vocabulary, const char *shape);

#endif
