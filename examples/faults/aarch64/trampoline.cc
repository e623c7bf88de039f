/* A profiler's signal arrives just as another signal's handler has returned, at the trampoline.
 * With two signal frames in a row, libgcc 12 looks for the second in the wrong place. At the
 * trampoline's second instruction it does not know the code at all. Build and run it as callers.cc.
 *
 *     trampoline.cc                # main is found
 *     trampoline.cc -DAT=0         # main is lost
 *     trampoline.cc -DAT=4         # main is lost
 */
#include "../capture.h"
#include <algorithm>
#include <csignal>
#include <ucontext.h>

static void *return_to_main, *trampoline;
static ucontext_t *first_context;

static void say(const char *result) {
    dprintf(STDOUT_FILENO, "main is %s\n", result);
    _exit(0);
}

static void profile(int) {
    signal(SIGSEGV, [](int) { say("lost"); });
    capture();
    say(std::count(frames, frames + depth, return_to_main) ? "found" : "lost");
}

/* Has the thread go on as if `first` had returned, with SIGPROF pending. */
static void steer(int, siginfo_t *, void *context) {
#ifdef AT
    mcontext_t *next = &static_cast<ucontext_t *>(context)->uc_mcontext;
    next->pc = (uintptr_t)trampoline + AT;
    next->sp = (uintptr_t)first_context - sizeof(siginfo_t);
#endif
    raise(SIGPROF);
}

static void first(int, siginfo_t *, void *context) {
    trampoline = __builtin_return_address(0);
    first_context = static_cast<ucontext_t *>(context);
    raise(SIGUSR2);
}

__attribute__((noinline)) static void function() {
    return_to_main = __builtin_return_address(0);
    raise(SIGUSR1);
    asm volatile("");
}

int main() {
    struct sigaction action = {};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = first;
    sigaction(SIGUSR1, &action, nullptr);
    action.sa_sigaction = steer;
    sigaddset(&action.sa_mask, SIGPROF);
    sigaction(SIGUSR2, &action, nullptr);
    signal(SIGPROF, profile);
    function();
    return 1;
}
