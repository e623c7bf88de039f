#include "support/interrupt.h"
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_bool seen;

static void note_interrupt(int signal_number) {
    (void)signal_number;
    seen = true;
}

void interrupt_catch(void) {
    /* No SA_RESTART: a read from a terminal must give way too. */
    struct sigaction action = {.sa_handler = note_interrupt};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGXCPU, &action, NULL);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* As nohup asks. */
        sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
}

bool interrupt_seen(void) {
    return seen;
}
