/* A right plug-in, into which a test plants a fault with -D:
 *
 *   BEFORE  statements that run before each capture; they may change `skip` and `count`
 *   AFTER   statements that run after it; they may change `out` and its length `n`
 *   TRAITS  its traits, in quotes */
#include <framecheck.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef BEFORE
#define BEFORE
#endif
#ifndef AFTER
#define AFTER
#endif
#ifdef TRAITS
const char framecheck_traits[] = TRAITS;
#endif

/* For the planted statements. */
volatile size_t calls;
size_t kept_length;
void *kept[8];

size_t without(void **out, size_t n, size_t index) {
    memmove(out + index, out + index + 1, (n - index - 1) * sizeof *out);
    return n - 1;
}

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    size_t n = 0, depth = 0, longest_step = 0;
    calls = calls + 1;
    BEFORE;
    for (void **frame = __builtin_frame_address(0); frame && n < count; frame = *frame) {
        if (depth++ >= skip)
            out[n++] = frame[1];
        if ((char *)*frame > (char *)frame + longest_step)
            longest_step = (size_t)((char *)*frame - (char *)frame);
    }
    AFTER;
    return n;
}
