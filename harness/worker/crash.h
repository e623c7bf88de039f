/* Names a fatal signal for the supervisor before the worker dies of it. */
#ifndef FRAMECHECK_WORKER_CRASH_H
#define FRAMECHECK_WORKER_CRASH_H

/* Installs the handlers, and an alternate stack for the calling thread. A stack source that needs
 * either for itself restores ours before it calls the subject or returns. */
void crash_handlers_install(void);

#endif
