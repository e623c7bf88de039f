#include "worker/crash.h"
#include "platform/context.h"
#include "platform/linux/pages.h"
#include "stacks/guard.h"
#include "worker/hang_monitor.h"
#include "worker/serve.h"
#include <signal.h>

static void on_fatal_signal(int number, siginfo_t *info, void *context) {
    if (number == SIGSEGV && info->si_code == SEGV_ACCERR && context_was_writing(context)) {
        if (guard_surrounds(info->si_addr)) {
            if (guard_give_way(info->si_addr))
                return;
            worker_shared->cause_of_death = FC_OVERRUN;
        } else if (guard_protects_frames_at(info->si_addr)) {
            worker_shared->cause_of_death = FC_STACK_WRITE;
        }
    }
    if (!worker_shared->cause_of_death)
        worker_shared->cause_of_death = FC_CRASH;
    hang_monitor_show(context);
    signal(number, SIG_DFL);
    raise(number);
}

void crash_handlers_install(void) {
    enum { HANDLER_STACK_BYTES = 1 << 18 };
    stack_t stack = {.ss_sp = pages_fenced(HANDLER_STACK_BYTES, PAGES_GRAIN),
                     .ss_size = HANDLER_STACK_BYTES};
    sigaltstack(&stack, NULL);
    struct sigaction action = {.sa_sigaction = on_fatal_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK};
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    for (size_t i = 0; i < FC_COUNT(fatal); i++)
        sigaction(fatal[i], &action, NULL);
}
