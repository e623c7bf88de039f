/* Adding one set of results to another. Everything stays in kept memory. */
#ifndef FRAMECHECK_RESULTS_COMBINE_H
#define FRAMECHECK_RESULTS_COMBINE_H

#include "framecheck/results.h"

/* Adds a further shard of the same run: counts are summed, and of like findings the smallest stays.
 */
void results_add_shard(fc_results *run, const fc_results *shard);
/* Adds the results of another run, whose checks keep their own rows. */
void results_add_run(fc_results *all, const fc_results *run);

/* Merges a figure with its like, or adds it. */
void results_add_figure(fc_figures *to, const fc_figure *figure);
/* Adds an omission, or adds its cases to those of one with the same subject and words. The sum is
 * unknown if either part is. */
void results_add_omission(fc_results *to, fc_omission omission);

#endif
