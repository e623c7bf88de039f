/* Stepping and tripwires rest on a flag with which a thread traps after its own next instruction,
 * and AArch64 gives that only to a debugger. So both say that they are unavailable, and to call
 * what lies behind them is a bug. */
#include "platform/make_library_calls.h"
#include "platform/shadow_stack.h"
#include "platform/stepper.h"
#include "platform/tripwires.h"
#include <stdlib.h>

static const char reason[] = "written for x86-64 only";

const char *stepper_unavailable(void) {
    return reason;
}

const char *tripwires_unavailable(void) {
    return reason;
}

void stepper_start(step_visitor *visit, void *state) {
    (void)visit, (void)state;
    abort();
}

void stepper_stop(void) {
    abort();
}

uint64_t context_trampoline(const ucontext_t *at) {
    (void)at;
    abort();
}

bool shadow_follow(shadow_stack *stack, const ucontext_t *at, step_arrival arrival) {
    (void)stack, (void)at, (void)arrival;
    abort();
}

bool shadow_is_settled(const shadow_stack *stack) {
    (void)stack;
    abort();
}

void make_library_calls(void) {
    abort();
}

bool tripwires_add(void *function, const void *label) {
    (void)function, (void)label;
    abort();
}

void tripwires_arm(const tripwire_listener *listener) {
    (void)listener;
    abort();
}

void tripwires_disarm(void) {
    abort();
}
