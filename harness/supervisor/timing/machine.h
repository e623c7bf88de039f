/* What a reader needs to know about where results were made. */
#ifndef FRAMECHECK_TIMING_MACHINE_H
#define FRAMECHECK_TIMING_MACHINE_H

#include "framecheck/results.h"

/* Fills in results->machine. It starts no process, so every command can afford it. */
void machine_describe(fc_results *results);

#endif
