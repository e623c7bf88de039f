/* Compares two walkers of frame pointers on real stacks, and on chains that lead astray. */
#include "compare.h"
#include <pthread.h>
#include <signal.h>

enum { STACK_BYTES = 8 << 20, SIDE_BYTES = 1 << 16 };

/* In rising order: an alternate stack, the thread's own, another alternate stack, and one page. */
static char *below, *usual, *above, *last_page;
static size_t links;

/* Both are called from one place, so that their answers can be equal. */
__attribute__((noinline)) static void compare_window(size_t skip, size_t count, bool at_end) {
    void **outs[2];
    size_t lengths[2];
    for (volatile size_t side = 0; side < 2; side++) {
        size_t bytes = count * sizeof(void *);
        outs[side] = memset(at_fence(side, bytes, at_end), 0x5a, bytes);
        lengths[side] = ((__typeof__(framecheck_capture) *)captures[side])(outs[side], skip, count);
    }
    if (lengths[0] != lengths[1] || memcmp(outs[0], outs[1], lengths[0] * sizeof(void *)) != 0)
        exit(1);
}

__attribute__((noinline)) static void compare_here(void) {
    const size_t counts[] = {0, 1, 2, 3, links + 20};
    for (size_t i = 0; i < 2 * sizeof counts / sizeof *counts; i++) {
        restart_timer();
        compare_window(0, counts[i / 2], i % 2);
        compare_window(1UL << 32U, counts[i / 2], i % 2);
        for (size_t more = 1; more < 12; more++)
            compare_window(links + more, counts[i / 2], i % 2);
    }
}

__attribute__((noinline)) static void descend(size_t left) {
    if (left)
        descend(left - 1);
    else
        compare_here();
}

static void on_signal(int number) {
    (void)number;
    compare_here();
}

static void compare_on_alternate_stack(char *start) {
    sigaltstack(&(stack_t){.ss_sp = start, .ss_size = SIDE_BYTES}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
}

/* As under code that keeps something else in the frame pointer's register. */
__attribute__((noinline)) static void compare_with_caller_at(uintptr_t address) {
    volatile uintptr_t *record = __builtin_frame_address(0), saved = *record;
    *record = address ? address : (uintptr_t)record;
    compare_here();
    *record = saved;
}

static void compare_stray_pointers(void) {
    uintptr_t page = (uintptr_t)last_page, end = (uintptr_t)usual + STACK_BYTES;
    const uintptr_t strays[] = {0,
                                8,
                                PAGE,
                                (uintptr_t)below,
                                end - 8,
                                end,
                                page - 8,
                                page,
                                page + 1,
                                page + PAGE - 8,
                                page + PAGE,
                                UINTPTR_MAX - 7,
                                page + PAGE - 16};
    for (size_t i = 0; i < sizeof strays / sizeof *strays; i++) {
        compare_with_caller_at(strays[i]);
        /* The same, after a step onto a page that the walk has had to probe. */
        *(uintptr_t *)(last_page + 64) = strays[i];
        compare_with_caller_at(page + 64);
    }
}

static void *compare_all(void *paths) {
    load_both(paths, "framecheck_capture");
    for (links = 0; links < 4; links++)
        descend(links);
    links = 0;
    compare_stray_pointers();
    compare_on_alternate_stack(below);
    compare_on_alternate_stack(above);
    compare_stray_pointers();
    descend(links = DEEPEST);
    return NULL;
}

int main(int count, char **arguments) {
    if (count != 3)
        return 2;
    below = fenced(STACK_BYTES + 2 * SIDE_BYTES + 4 * PAGE);
    usual = below + SIDE_BYTES + PAGE;
    above = usual + STACK_BYTES + PAGE;
    last_page = above + SIDE_BYTES + PAGE;
    mprotect(usual - PAGE, PAGE, PROT_NONE);
    mprotect(above - PAGE, PAGE, PROT_NONE);
    mprotect(last_page - PAGE, PAGE, PROT_NONE);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, usual, STACK_BYTES);
    if (pthread_create(&thread, &attributes, compare_all, arguments + 1) != 0)
        return 2;
    return pthread_join(thread, NULL);
}
