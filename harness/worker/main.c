/* The worker: holds one subject, and obeys the supervisor until that goes away. */
#include "platform/context.h"
#include "platform/linux/pages.h"
#include "protocol/relay.h"
#include "protocol/timing.h"
#include "stacks/guard.h"
#include "support/keep.h"
#include "support/problem.h"
#include "support/text.h"
#include "support/ulimit.h"
#include "worker/hang_monitor.h"
#include "worker/relaying.h"
#include "worker/serve.h"
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Names the cause for the supervisor before the worker dies of it. */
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

/* Installs the handlers, and an alternate stack for the calling thread. A stack source that needs
 * either for itself restores ours before it calls the subject or returns. */
static void install_crash_handlers(void) {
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

shared_memory *worker_shared;
static char *request_stack;

void worker_shorten_stack(size_t bytes) {
    mprotect(request_stack, SOURCE_STACK_BYTES - bytes, PROT_NONE);
}

static void *serve_on_this_thread(void *request_file) {
    keep_string(getenv(TIMING_PADDING_VARIABLE));
    install_crash_handlers();
    if (request_file)
        serve_file(request_file);
    serve_requests();
}

static shared_memory *join_supervisor(void) {
    for (int descriptor = SOCKET_DESCRIPTOR; descriptor <= BASELINE_DESCRIPTOR; descriptor++)
        if (fcntl(descriptor, F_SETFD, FD_CLOEXEC) != 0)
            problem_exit(FC_EXIT_BAD_INPUT, "framecheck-worker is only for framecheck to run");
    /* The fence stops a subject that runs off a large block of its own, which may lie beside it. */
    void *place = pages_fenced(sizeof *worker_shared, PAGES_GRAIN);
    return pages_map_file(place, sizeof *worker_shared, PROT_READ | PROT_WRITE, SHARED_DESCRIPTOR);
}

int main(int count, char **arguments) {
    static shared_memory unshared;
    ulimit_prepare();
    bool is_relayed = count == 2 && text_equal(arguments[1], RELAY_FLAG);
    if (is_relayed)
        relaying_start();
    char *request_file = count == 2 && !is_relayed ? arguments[1] : NULL;
    worker_shared = request_file ? &unshared : join_supervisor();
    /* What a subject prints just before it crashes belongs in the finding. */
    setvbuf(stdout, NULL, _IONBF, 0);

    /* The fence is wide, so that a huge frame cannot step over it. */
    request_stack = pages_fenced(SOURCE_STACK_BYTES, pages_affordable((size_t)1 << 28));
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, request_stack, SOURCE_STACK_BYTES);
    int error = pthread_create(&thread, &attributes, serve_on_this_thread, request_file);
    if (error)
        problem_exit(FC_EXIT_UNSURE, "the worker cannot start a thread: %s",
                     ulimit_strerror(error));
    hang_monitor_install();
    return pthread_join(thread, NULL);
}
