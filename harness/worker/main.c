/* The worker: holds one subject, and obeys the supervisor until that goes away. */
#include "platform/linux/pages.h"
#include "protocol/relay.h"
#include "protocol/timing.h"
#include "support/keep.h"
#include "support/problem.h"
#include "support/text.h"
#include "support/ulimit.h"
#include "worker/crash.h"
#include "worker/hang_monitor.h"
#include "worker/relaying.h"
#include "worker/serve.h"
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

shared_memory *worker_shared;
static char *request_stack;

void worker_shorten_stack(size_t bytes) {
    mprotect(request_stack, SOURCE_STACK_BYTES - bytes, PROT_NONE);
}

static void *serve_on_this_thread(void *request_file) {
    keep_string(getenv(TIMING_PADDING_VARIABLE));
    crash_handlers_install();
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
