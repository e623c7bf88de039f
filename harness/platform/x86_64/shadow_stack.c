#include "platform/shadow_stack.h"

enum { WORD = sizeof(uint64_t), MOST_FRAMES_PER_STEP = 2 };

static uint64_t word_at(uint64_t address) {
    return *(const uint64_t *)address;
}

static void push(shadow_stack *stack, shadow_origin origin, uint64_t address, uint64_t slot) {
    shadow_frame *frame = &stack->frames[stack->used++];
    *frame = (shadow_frame){.caller = stack->top,
                            .origin = origin,
                            .address = address,
                            .slot = slot,
                            .depth = stack->top ? stack->top->depth + 1 : 0};
    stack->top = frame;
}

static bool top_is_below(const shadow_stack *stack, uint64_t sp) {
    return stack->top->origin != SHADOW_OUTSIDE && stack->top->slot < sp;
}

static void drop_frames_below(shadow_stack *stack, uint64_t sp) {
    while (top_is_below(stack, sp))
        stack->top = stack->top->caller;
}

/* A return through any slot but the top one enters a context: an earlier one, or a new fiber. */
static void follow_return(shadow_stack *stack, uint64_t pc, uint64_t sp) {
    shadow_frame *top = stack->top;
    if (top->origin == SHADOW_OUTSIDE)
        return;
    top->switched_stacks = top->slot + WORD != sp;
    shadow_frame *resumed = top;
    if (top->switched_stacks)
        while (resumed && (resumed->slot + WORD != sp || resumed->address != pc))
            resumed = resumed->caller;
    if (resumed)
        stack->top = resumed->caller;
    else
        push(stack, SHADOW_OUTSIDE, 0, 0);
}

/* Comparing the saved address, not the slot, also recognises a realigned frame's copy of it. */
static void notice_frame_pointer(shadow_frame *top, uint64_t fp, uint64_t sp) {
    if (top->origin == SHADOW_CALLED && sp <= fp && fp < top->slot && top->slot - fp < 8192 &&
        word_at(fp + WORD) == top->address)
        top->set_frame_pointer = true;
}

bool shadow_follow(shadow_stack *stack, const ucontext_t *at, step_arrival arrival) {
    if (stack->used + MOST_FRAMES_PER_STEP > stack->room)
        return false;
    uint64_t sp = context_sp(at);
    if (!stack->top) {
        push(stack, SHADOW_OUTSIDE, 0, 0);
    } else if (arrival == ARRIVED_BY_CALL) {
        push(stack, SHADOW_CALLED, word_at(sp), sp);
    } else if (arrival == ARRIVED_BY_RETURN) {
        follow_return(stack, context_pc(at), sp);
    } else if (arrival == ARRIVED_BY_INDIRECT_JUMP && top_is_below(stack, sp)) {
        stack->top->switched_stacks = true;
        drop_frames_below(stack, sp);
    } else if (arrival == ARRIVED_BY_SIGNAL) {
        uint64_t interrupted = context_argument(at, 2);
        push(stack, SHADOW_INTERRUPTED, context_pc((const ucontext_t *)interrupted), interrupted);
        stack->top->interrupted_sp = context_sp((const ucontext_t *)interrupted);
        push(stack, SHADOW_CALLED, word_at(sp), sp);
    } else if (arrival == ARRIVED_BY_SIGNAL_RETURN && stack->top->origin == SHADOW_INTERRUPTED) {
        stack->top = stack->top->caller;
        drop_frames_below(stack, sp); /* The handler may have made the function return. */
    }
    notice_frame_pointer(stack->top, context_fp(at), sp);
    return true;
}

bool shadow_is_settled(const shadow_stack *stack) {
    for (const shadow_frame *frame = stack->top; frame; frame = frame->caller) {
        const ucontext_t *saved = (const ucontext_t *)frame->slot;
        if (frame->origin == SHADOW_INTERRUPTED)
            return context_pc(saved) == frame->address &&
                   context_sp(saved) == frame->interrupted_sp;
    }
    return true;
}
