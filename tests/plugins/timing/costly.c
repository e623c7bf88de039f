/* A right VM capture with a planted cost. Define BEFORE as the statements to run first; they see
 * the arguments, and `calls`, which counts from 1 in each process. */
#include <framecheck.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static ptrdiff_t right_capture(const fc_frame *, size_t, size_t, size_t, fc_entry *);
#define framecheck_capture_vm right_capture
#include "../../../algorithms/vm/innermost-outward.c"
#undef framecheck_capture_vm

#ifndef BEFORE
#define BEFORE
#endif

void *volatile block;
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Each step waits for the last, so time follows the number of steps on any processor. */
__attribute__((noinline)) void spin(size_t steps) {
    for (uint64_t value = 3; steps > 0; steps--) {
        value *= value;
        __asm__ volatile("" : "+r"(value));
    }
}

ptrdiff_t framecheck_capture_vm(const fc_frame *frames, size_t depth, size_t skip, size_t count,
                                fc_entry *out) {
    static _Thread_local size_t calls;
    calls++;
    BEFORE;
    return right_capture(frames, depth, skip, count, out);
}
