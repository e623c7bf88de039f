/* A right VM capture with a planted cost. Define BEFORE as the statements to run first; they see
 * the arguments, and `calls`, which counts from 1 in each thread.
 *
 * On the clock of fake_clock.c, a capture takes 100 ns, 2 ns more for each entry, and what BEFORE
 * adds with the functions of fake_clock.h. */
#include "fake_clock.h"
#include <framecheck.h>
#include <stdio.h>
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
_Atomic size_t threads;

/* Real work, for counting instructions. */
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
    compute(100);
    BEFORE;
    ptrdiff_t entries = right_capture(frames, depth, skip, count, out);
    compute(entries > 0 ? 2 * entries : 0);
    return entries;
}
