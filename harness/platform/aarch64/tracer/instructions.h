/* Carrying out one instruction of a stopped thread, without changing the code that holds it. */
#ifndef FRAMECHECK_AARCH64_INSTRUCTIONS_H
#define FRAMECHECK_AARCH64_INSTRUCTIONS_H

#include "framecheck/basics.h"
#include <ucontext.h>

enum { INSTRUCTION_BYTES = 4, LINK_REGISTER = 30 };

typedef enum {
    RUNS_ANYWHERE, /* Nothing was done: it has the same effect at any address. */
    IS_SYSTEM_CALL,
    CANNOT_BE_FOLLOWED,
    /* With the rest, the context now stands at the next instruction. */
    WAS_DONE,
    WAS_CALL,
    WAS_RETURN, /* Or any other jump through the link register. */
    WAS_INDIRECT_JUMP
} instruction_outcome;

/* Emulates an instruction if it depends on its address, or if a trap after it would spoil it. */
instruction_outcome instruction_emulate(uint32_t word, mcontext_t *at);

#endif
