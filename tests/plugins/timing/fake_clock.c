/* A preloaded clock that only moves when it is told to, so that no test depends on real time.
 *
 * It stays real in a process until fake_clock_start, which fake_clock.h calls. From then on each
 * thread has a time of its own. Built with -DINTERPRETER='"ruby"', it starts by itself in the
 * program of that name, and moves with the bytes that the program allocates. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifndef READING_NS
#define READING_NS 20
#endif

enum { SECOND_NS = 1000000000 };

static bool started;
static __attribute__((tls_model("initial-exec"))) _Thread_local uint64_t computed, waited,
    handed_over;

void fake_clock_start(void) {
    started = true;
}

void fake_clock_compute(uint64_t ns) {
    computed += ns;
}

void fake_clock_wait(uint64_t ns) {
    waited += ns;
}

/* As if another thread had computed for so long. */
void fake_clock_hand_over(uint64_t ns) {
    handed_over += ns;
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    if (!started || clock == CLOCK_REALTIME)
        return (int)syscall(SYS_clock_gettime, clock, now);
    computed += READING_NS;
    uint64_t ns = SECOND_NS + computed + (clock == CLOCK_MONOTONIC ? waited : 0) +
                  (clock == CLOCK_PROCESS_CPUTIME_ID ? handed_over : 0);
    *now = (struct timespec){(time_t)(ns / SECOND_NS), (long)(ns % SECOND_NS)};
    return 0;
}

#ifdef INTERPRETER
void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size);

/* The script that discovers kinds of frame sleeps, and on this clock it would never wake. */
__attribute__((constructor)) static void start_in_the_interpreter(int count, char **arguments) {
    started = strcmp(program_invocation_short_name, INTERPRETER) == 0;
    for (int i = 1; i < count; i++)
        started &= !strstr(arguments[i], "/discover.");
}

void *malloc(size_t size) {
    computed += 1000 + size;
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    computed += 1000 + count * size;
    return __libc_calloc(count, size);
}
#endif
