/* Holds platform/context.h against a real signal, then prints what the platform lacks. */
#include "platform/context.h"
#include "platform/stepper.h"
#include "platform/tripwires.h"
#include <assert.h>
#include <signal.h>
#include <stdio.h>

static volatile uint64_t pc, sp, return_address;

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    pc = context_pc(context);
    sp = context_sp(context);
    return_address = ((const uint64_t *)context_fp(context))[1];
}

int main(void) {
    enum { INSTRUCTION_BYTES = 4, NEARBY = 512 };
    sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO},
              NULL);
    context_signal_self(SIGPROF);
    assert(pc - (uint64_t)context_signal_self < NEARBY);
    assert(return_address - (uint64_t)main < NEARBY);
    assert((uint64_t)context_stack_pointer() - sp < NEARBY);
    assert(context_is_system_call(pc - INSTRUCTION_BYTES));
    assert(!context_is_system_call(return_address - INSTRUCTION_BYTES));
    assert(!context_is_system_call(0xbad0));
    printf("%s\n%s\n", stepper_unavailable(), tripwires_unavailable());
    return 0;
}
