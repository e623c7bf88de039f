/* One bug shows under several faults' names, APIs and kinds of frame. This finds which of a job's
 * findings have one cause. */
#ifndef FRAMECHECK_CHECK_GROUPING_H
#define FRAMECHECK_CHECK_GROUPING_H

#include "supervisor/shrink/triage.h"

/* Sets the `group` of each finding, counting from 1. It may start workers. */
void grouping_apply(bucket *buckets, size_t count);

#endif
