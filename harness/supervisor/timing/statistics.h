/* The statistics of bench and gate; docs/statistics.md gives the reasoning. Every function that
 * takes samples sorts them. */
#ifndef FRAMECHECK_TIMING_STATISTICS_H
#define FRAMECHECK_TIMING_STATISTICS_H

#include <stddef.h>

typedef struct {
    double middle, low, high;
} estimate;

/* Both are NAN for no samples. A quantile is the least sample with that share at or below it. */
double statistics_median(double *samples, size_t count);
double statistics_quantile(double *samples, size_t count, double share);

/* The median of independent samples, with bounds that may be looked at after every sample: the
 * chance that they ever exclude the true median is at most `risk`, whatever the distribution. They
 * are infinite until there are enough samples. */
estimate statistics_sequential_median(double *samples, size_t count, double risk);

/* "slower", "same", "faster" or "inconclusive", for head over base. "Same" rules out a slowdown
 * beyond the threshold, which is a fraction. */
const char *ratio_verdict(estimate ratio, double threshold);

/* The k for which cost goes as depth to the power k between two depths. */
double growth_exponent(double shallow_depth, double shallow_cost, double deep_depth,
                       double deep_cost);
/* "constant", "sublinear", "linear", "quadratic" or "cubic or worse". */
const char *growth_class(double exponent);
/* The exponent at which the next class begins; NAN for the last class or an unknown name. */
double growth_class_limit(const char *name);

#endif
