/* The system calls that a followed thread may not simply make. */
#ifndef FRAMECHECK_TRACER_SYSTEM_CALLS_H
#define FRAMECHECK_TRACER_SYSTEM_CALLS_H

#include "platform/x86_64/tracer/thread.h"

/* Has each of them trap first. */
void system_calls_watch(void);

/* Takes a context at the original address of one, and leaves it where the thread is to go on.
 * Returns false, with nothing changed, if the thread may make the call after all. */
bool system_calls_handle(traced_thread *self, ucontext_t *at);

/* Returns the mask that was in force during the call that a signal has just ended. */
uint64_t system_calls_waiting_mask(const traced_thread *self, const ucontext_t *at, uint64_t usual);

/* Forgets the copies of all code, which no thread may be running. */
void system_calls_forget_code(void);
uint64_t system_calls_generation(void);

#endif
