/* The true backtrace of a stepped thread, kept by following its calls, returns and signals.
 *
 * Frames are never removed: each points to its caller, so the stack of any earlier step can still
 * be read, together with what was only learnt later about its frames. */
#ifndef FRAMECHECK_PLATFORM_SHADOW_STACK_H
#define FRAMECHECK_PLATFORM_SHADOW_STACK_H

#include "platform/stepper.h"

typedef enum {
    SHADOW_CALLED,      /* `address` is where the function returns to. */
    SHADOW_INTERRUPTED, /* `address` is the instruction that a signal interrupted. */
    SHADOW_OUTSIDE /* What lies further out was built before the stepping, or by makecontext. */
} shadow_origin;

typedef struct shadow_frame shadow_frame;
struct shadow_frame {
    shadow_frame *caller;
    shadow_origin origin;
    uint64_t address;
    uint64_t slot; /* Where on the stack the address lies, or the interrupted context. */
    uint64_t interrupted_sp;
    size_t depth;
    bool set_frame_pointer; /* At some step, the frame pointer led to this address. */
    /* It ended by replacing the stack, as longjmp and swapcontext do. No one backtrace is the true
     * one while such a function runs. */
    bool switched_stacks;
};

/* The caller provides the frames, because nothing may be allocated between two instructions. */
typedef struct {
    shadow_frame *frames;
    size_t used, room;
    shadow_frame *top; /* Null before the first step. */
} shadow_stack;

/* Takes in one step. False if there is no room to. */
bool shadow_follow(shadow_stack *stack, const ucontext_t *at, step_arrival arrival);

/* False once a handler has changed where its signal returns to, until it does return. */
bool shadow_is_settled(const shadow_stack *stack);

#endif
