#include "supervisor/timing/statistics.h"
#include <math.h>
#include <stdlib.h>
#include <strings.h>

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double statistics_median(double *samples, size_t count) {
    if (count == 0)
        return NAN;
    qsort(samples, count, sizeof *samples, ascending);
    return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

double statistics_quantile(double *samples, size_t count, double share) {
    if (count == 0)
        return NAN;
    qsort(samples, count, sizeof *samples, ascending);
    size_t rank = (size_t)ceil(share * (double)count - 1e-9);
    return samples[rank > 0 ? rank - 1 : 0];
}

/* Each sample falls below the true median as a fair coin would. This is the logarithm of how much
 * better a coin of unknown bias, under Jeffreys' prior, explains the split than a fair one. */
static double log_evidence(size_t below, size_t count) {
    double heads = (double)below, tosses = (double)count;
    return tosses * M_LN2 + lgamma(heads + 0.5) + lgamma(tosses - heads + 0.5) -
           lgamma(tosses + 1) - log(M_PI);
}

estimate statistics_sequential_median(double *samples, size_t count, double risk) {
    estimate median = {statistics_median(samples, count), -INFINITY, INFINITY};
    /* For a fair coin the evidence is a martingale, so by Ville's inequality the chance that it
     * ever reaches 1 / risk is at most risk. */
    for (size_t below = 0; 2 * below < count; below++) {
        if (log_evidence(below, count) < -log(risk))
            break;
        median.low = samples[below];
        median.high = samples[count - 1 - below];
    }
    return median;
}

const char *ratio_verdict(estimate ratio, double threshold) {
    double limit = 1 + threshold;
    if (ratio.low > limit)
        return "slower";
    if (!(ratio.high <= limit))
        return "inconclusive";
    return ratio.high < 1 && ratio.middle < 1 / limit ? "faster" : "same";
}

double growth_exponent(double shallow_depth, double shallow_cost, double deep_depth,
                       double deep_cost) {
    /* Below this, in nanoseconds or instructions, a cost is mostly error. */
    const double least_cost = 2;
    return log(fmax(deep_cost, least_cost) / fmax(shallow_cost, least_cost)) /
           log(deep_depth / shallow_depth);
}

/* Leaving a cache steepens a line, so each class reaches further up than down. A shared core can
 * halve its speed, which alone gives 0.3 over a tenfold step. */
static const struct {
    double below;
    const char *name;
} classes[] = {{0.4, "constant"}, {0.65, "sublinear"}, {1.6, "linear"}, {2.6, "quadratic"}};

const char *growth_class(double exponent) {
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
        if (exponent < classes[i].below)
            return classes[i].name;
    return "cubic or worse";
}

double growth_class_limit(const char *name) {
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
        if (strcasecmp(name, classes[i].name) == 0)
            return classes[i].below;
    return NAN;
}
