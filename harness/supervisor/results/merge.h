/* Putting saved results together. */
#ifndef FRAMECHECK_RESULTS_MERGE_H
#define FRAMECHECK_RESULTS_MERGE_H

#include "framecheck/results.h"

typedef struct {
    const char *path;
    fc_results results;
} results_file;

typedef FC_LIST(results_file) results_files;

/* The shards of one run merge to what that run would have found whole, and other results stand
 * side by side. A missing shard becomes a gap; a repeated one is a problem. */
bool results_merge(const results_files *files, fc_results *merged, fc_problem *problem);

#endif
