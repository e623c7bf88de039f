/* New threads, processes and programs. Each function takes the system call in the registers. */
#ifndef FRAMECHECK_TRACER_CHILDREN_H
#define FRAMECHECK_TRACER_CHILDREN_H

#include "platform/x86_64/tracer/thread.h"

/* Carries out clone, clone3, fork or vfork, and returns its result. The context's pc must be that
 * of the next instruction. A child that shares memory goes there without returning. */
long children_clone(traced_thread *self, ucontext_t *at);

/* Sends the thread to routines_exec with the client's environment, or takes it back from there to
 * its original address. An exec is not made in the handler, whose mask the new program would get.
 */
void children_begin_exec(traced_thread *self, ucontext_t *at);
void children_undo_exec(traced_thread *self, ucontext_t *at);

#endif
