/* Runs the calling thread one instruction at a time, into signal handlers and out. Unlike the
 * tracer, it runs the code itself and no copy, so the code may be entered again between two steps.
 */
#ifndef FRAMECHECK_PLATFORM_STEPPER_H
#define FRAMECHECK_PLATFORM_STEPPER_H

#include "platform/context.h"

/* Runs in the SIGTRAP handler before each instruction, on the thread's own stack and with its
 * signal mask, and is not itself stepped. False lets the thread run on freely. */
typedef bool step_visitor(void *state, const ucontext_t *at);

/* Returns why no thread can be stepped on this machine, or null. Where there is a reason, nothing
 * else here may be called. */
const char *stepper_unavailable(void);

/* One thread at a time may be stepped. Threads and processes that it starts run freely. */
void stepper_start(step_visitor *visit, void *state);
void stepper_stop(void);

#endif
