/* How the cost of a window grows with depth. Growth is always read from a step: a comparison whose
 * base is a subject on a shallow stack, and whose head is the same subject on a deeper one. */
#ifndef FRAMECHECK_TIMING_GROWTH_H
#define FRAMECHECK_TIMING_GROWTH_H

#include "supervisor/timing/comparison.h"

/* Returns the k for which cost goes as depth to the power k over a measured step. */
double growth_exponent(const comparison *step);
/* Returns the factor by which a cost with this exponent rises over the step. */
double growth_factor(const comparison *step, double exponent);
/* Returns "constant", "sublinear", "linear", "quadratic" or "cubic or worse". */
const char *growth_class(double exponent);
/* Returns the exponent at which the next class begins, or NAN for the last or an unknown class. */
double growth_class_limit(const char *name);

/* Returns the row of the results for a measured step. */
fc_growth growth_of(const comparison *step, const char *window);

#endif
