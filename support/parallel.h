/* Running tasks on all cores, and showing how far they have got. */
#ifndef FRAMECHECK_SUPPORT_PARALLEL_H
#define FRAMECHECK_SUPPORT_PARALLEL_H

#include <stddef.h>

/* Calls task(context, i) for each i below count, begun in order, and returns when all are done.
 * Tasks not yet begun at the deadline are left out. `label` heads the progress line. */
void parallel_for(const char *label, size_t count, void (*task)(void *context, size_t index),
                  void *context);

/* Calls task(first) and task(second) at once, and returns when both are done. */
void parallel_both(void *(*task)(void *), void *first, void *second);

/* Returns how many tasks run at once. */
size_t parallel_lanes(void);

#endif
