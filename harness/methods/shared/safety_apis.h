/* The native APIs that capture at the worst moment. Each is a row of native_apis. */
#ifndef FRAMECHECK_SHARED_SAFETY_APIS_H
#define FRAMECHECK_SHARED_SAFETY_APIS_H

#include "stacks/native/native_family.h"

typedef bool native_ask(const native_request *request, fc_problem *problem);

/* safety.c: what a capture does that a signal handler must not. */
native_ask ask_safety;
const char *observing_unavailable(const native_subject *subject);

/* reentry.c: a capture interrupted by a capture. */
native_ask ask_reentry, ask_growing_reentry;

/* every_instruction.c: a capture at each instruction of the stack's frames, or of library calls. */
native_ask ask_every_instruction, ask_every_library_instruction;

/* sampled.c: a capture of another thread, which is stopped while it does one of these things. */
native_ask ask_sampled_spinning, ask_sampled_blocked, ask_sampled_allocating, ask_sampled_loading,
    ask_sampled_exiting;
const char *sampling_unavailable(const native_subject *subject);

#endif
