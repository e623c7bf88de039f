/* The least that capturing at every instruction can cost: the trap flag and the captures, with no
 * truth, guard or judging.
 *
 *   bare_loop SUBJECT.so KIND DEPTH   prints the steps and the seconds that they took */
#include "fixtures/native/native.h"
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { TRAP_FLAG = 0x100, ROOM = 4096 };

static native_capture *capture;
static size_t (*capture_at)(const ucontext_t *at, void **out, size_t skip, size_t count);
static volatile int stepping;
static size_t steps;

static void on_trap(int number, siginfo_t *info, void *context) {
    static void *out[ROOM];
    (void)number, (void)info;
    greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
    *flags = stepping ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
    if (capture_at)
        capture_at(context, out, 0, ROOM);
    capture(out, 0, ROOM);
    steps++;
}

static void at_root(native_visitor *visitor, bool entering) {
    (void)visitor;
    stepping = entering;
    if (entering)
        __asm__ volatile("int3");
}

static bool no_call(native_visitor *visitor, fc_truth truth, native_call *call) {
    (void)visitor, (void)truth, (void)call;
    return false;
}

int main(int count, char **arguments) {
    void *subject = count == 4 ? dlopen(arguments[1], RTLD_NOW) : NULL;
    if (!subject)
        return 2;
    capture = (native_capture *)dlsym(subject, "framecheck_capture");
    capture_at = (__typeof__(capture_at))dlsym(subject, "framecheck_capture_at");
    void (*setup)(void) = (void (*)(void))dlsym(subject, "framecheck_setup");
    if (setup)
        setup();

    fc_vocabulary vocabulary = {0};
    native_vocabulary(".", &vocabulary);
    fc_link link = {0};
    while (strcmp(vocabulary.kinds[link.kind].name, arguments[2]) != 0)
        link.kind++;
    static fc_link links[ROOM];
    fc_shape shape = {links, fc_min(strtoul(arguments[3], NULL, 10), ROOM), ROOM};
    for (size_t i = 0; i < shape.count; i++)
        links[i] = link;

    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    static fc_problem problem;
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    bool built = native_stack_run(
        &shape, &(native_visitor){.next_call = no_call, .at_root = at_root}, &problem);
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%zu %f\n", steps,
           (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec));
    return !built;
}
