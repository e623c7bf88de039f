/* Preloaded, it steps a program with the trap flag for one second, and does nothing at each step.
 * It then prints how many steps that was, and ends the program. */
#include <signal.h>
#include <stdio.h>
#include <ucontext.h>
#include <unistd.h>

enum { TRAP_FLAG = 0x100 };

static long steps;

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)info;
    if (number == SIGALRM)
        _exit(dprintf(STDERR_FILENO, "%ld\n", steps) < 0);
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
    steps++;
}

__attribute__((constructor)) static void start(void) {
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    sigaction(SIGTRAP, &action, NULL);
    sigaction(SIGALRM, &action, NULL);
    alarm(1);
    __asm__ volatile("int3");
}
