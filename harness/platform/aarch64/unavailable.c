/* The tracer has no translator for AArch64. The stepper and the tripwires rest on a flag with which
 * a thread traps after its own next instruction, which AArch64 gives only to a debugger. So all say
 * that they are unavailable, and to call what lies behind them is a bug. */
#include "platform/make_library_calls.h"
#include "platform/stepper.h"
#include "platform/tracer.h"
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

const char *tracer_unavailable(void) {
    return reason;
}

void tracer_start(const tracer_client *client, tracer_signals kept) {
    (void)client, (void)kept;
    abort();
}

void tracer_stop_following(void) {
    abort();
}

bool tracer_find_code(uint64_t address, tracer_code *found) {
    (void)address, (void)found;
    abort();
}

bool tracer_map_code(uint64_t address, tracer_code *found) {
    (void)address, (void)found;
    abort();
}

uint64_t tracer_generation(void) {
    abort();
}

bool tracer_read(uint64_t address, void *to, size_t bytes) {
    (void)address, (void)to, (void)bytes;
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
