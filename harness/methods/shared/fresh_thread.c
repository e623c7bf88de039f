#include "methods/shared/fresh_thread.h"
#include "platform/linux/pages.h"
#include "stacks/source.h"
#include "support/problem.h"
#include <signal.h>
#include <string.h>

enum { HANDLER_STACK_BYTES = 1 << 18 };

static char *frame_stack, *handler_stack;
static void (*next_work)(void *state);

static void *begin(void *state) {
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = HANDLER_STACK_BYTES}, NULL);
    next_work(state);
    return NULL;
}

bool fresh_thread_start(pthread_t *thread, void (*work)(void *state), void *state,
                        fc_problem *problem) {
    if (!frame_stack) {
        frame_stack = pages_fenced(SOURCE_STACK_BYTES, PAGES_GRAIN);
        handler_stack = pages_fenced(HANDLER_STACK_BYTES, PAGES_GRAIN);
    }
    next_work = work;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, frame_stack, SOURCE_STACK_BYTES);
    int error = pthread_create(thread, &attributes, begin, state);
    pthread_attr_destroy(&attributes);
    return !error || problem_unavailable(problem, "cannot start a thread: %s", strerror(error));
}

bool fresh_thread_run(void (*work)(void *state), void *state, fc_problem *problem) {
    pthread_t thread;
    return fresh_thread_start(&thread, work, state, problem) && pthread_join(thread, NULL) == 0;
}
