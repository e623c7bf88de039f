/* Where a subject was when it hung or crashed: its own frames, with names and lines.
 *
 * The list is in kept memory. It is empty where the system lets no process read its child. */
#ifndef FRAMECHECK_ISOLATION_WHEREABOUTS_H
#define FRAMECHECK_ISOLATION_WHEREABOUTS_H

#include "framecheck/results.h"
#include "protocol/shared.h"
#include <sys/types.h>

/* Walks the thread of a snapshot that has been taken, and then lets it go. */
fc_places whereabouts_of_snapshot(pid_t worker, shared_memory *shared);

/* Has the worker's monitor stop the thread that is in the subject, and walks it. */
fc_places whereabouts_of_hang(pid_t worker, shared_memory *shared);

#endif
