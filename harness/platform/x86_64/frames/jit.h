/* The kind `jit`: frames in code that is generated at run time. */
#ifndef FRAMECHECK_FRAMES_JIT_H
#define FRAMECHECK_FRAMES_JIT_H

#include "fixtures/native/trail.h"

/* Generates the code on its first call. */
native_copies jit_frames(fc_link link, fc_problem *problem);
/* Tells whether the address lies in the generated code. */
bool jit_holds(uint64_t address);

#endif
