/* A baseline is a sparse file in memory with one cell for each case of a batch. A gate's base fills
 * it in and its head reads it, which is how the two are compared case by case. */
#ifndef FRAMECHECK_PROTOCOL_BASELINE_H
#define FRAMECHECK_PROTOCOL_BASELINE_H

#include "framecheck/basics.h"

/* One bit for each fault that the case showed. That of FC_NO_FAULT says that it ran. */
typedef uint32_t baseline_cell;

typedef enum { BASELINE_NONE, BASELINE_WRITE, BASELINE_READ } baseline_mode;

/* Returns how many cells a baseline has, which depends on the limits that `ulimit` sets. */
size_t baseline_cell_count(void);

/* Returns a descriptor. */
int baseline_create(void);
baseline_cell *baseline_map(int baseline);
void baseline_unmap(baseline_cell *cells);

#endif
