/* Reading back the results that --json wrote. */
#ifndef FRAMECHECK_RESULTS_SAVED_H
#define FRAMECHECK_RESULTS_SAVED_H

#include "framecheck/results.h"

enum { RESULTS_MOST_BYTES = 256 << 20 };

/* The results are in kept memory. Keys that this version does not know are passed over. */
bool results_load(const char *path, fc_results *results, fc_problem *problem);

#endif
