/* Runs the calling thread one instruction at a time, into signal handlers and out. */
#ifndef FRAMECHECK_PLATFORM_STEPPER_H
#define FRAMECHECK_PLATFORM_STEPPER_H

#include "platform/context.h"

/* How the thread came to an instruction. */
typedef enum {
    ARRIVED_PLAINLY,
    ARRIVED_BY_CALL,
    ARRIVED_BY_RETURN,
    ARRIVED_BY_INDIRECT_JUMP,
    ARRIVED_BY_SIGNAL, /* At a handler's entry; the third argument is the interrupted context. */
    ARRIVED_BY_SIGNAL_RETURN
} step_arrival;

/* Runs in the SIGTRAP handler before each instruction, on the thread's own stack and with its
 * signal mask, and is not itself stepped. False lets the thread run on freely. */
typedef bool step_visitor(void *state, const ucontext_t *at, step_arrival arrival);

/* Returns why no thread can be stepped on this machine, or null. Where there is a reason, nothing
 * else here, in shadow_stack.h or in make_library_calls.h may be called. */
const char *stepper_unavailable(void);

/* One thread at a time may be stepped. Threads and processes that it starts run freely. */
void stepper_start(step_visitor *visit, void *state);
void stepper_stop(void);

#endif
