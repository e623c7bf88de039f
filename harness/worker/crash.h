/* Names a fatal signal for the supervisor before the worker dies of it. */
#ifndef FRAMECHECK_WORKER_CRASH_H
#define FRAMECHECK_WORKER_CRASH_H

#include <stddef.h>

/* Installs the handlers, and an alternate stack for the calling thread. A family that needs either
 * for itself restores ours before it calls the subject or returns. */
void crash_handlers_install(void);

/* Declares read-only memory in which a faulting write is a stack-write. */
void crash_protects_stack(const void *start, size_t bytes);

#endif
