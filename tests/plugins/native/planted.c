/* A right plug-in, into which a test plants a fault with -D:
 *
 *   BEFORE  statements that run before each capture; they may change `skip` and `count`
 *   AFTER   statements that run after it; they may change `out` and its length `n`
 *   TRAITS  its traits, in quotes */
#include <framecheck.h>
#include <stdio.h>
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

#ifdef _WIN32
#include <windows.h>

typedef CONTEXT walk;
#define BEGIN(frame) RtlCaptureContext(frame)

/* Returns the next return address, or null at the end. */
static void *step(walk *frame, size_t *bytes) {
    DWORD64 base = 0, established = 0, before = frame->Rsp;
    void *data = NULL;
    RUNTIME_FUNCTION *entry = RtlLookupFunctionEntry(frame->Rip, &base, NULL);
    if (entry)
        RtlVirtualUnwind(0, base, frame->Rip, entry, frame, &data, &established, NULL);
    *bytes = frame->Rsp - before;
    return entry ? (void *)frame->Rip : NULL;
}
#else
typedef void **walk;
#define BEGIN(frame) (*(frame) = __builtin_frame_address(0))

static inline void *step(walk *frame, size_t *bytes) {
    void **record = *frame;
    *frame = record ? *record : NULL;
    *bytes = *frame > record ? (size_t)((char *)*frame - (char *)record) : 0;
    return record ? record[1] : NULL;
}
#endif

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    size_t n = 0, depth = 0, longest_step = 0, bytes = 0;
    walk frame;
    calls = calls + 1;
    BEFORE;
    BEGIN(&frame);
    for (void *address; n < count && (address = step(&frame, &bytes));) {
        if (depth++ >= skip)
            out[n++] = address;
        longest_step = bytes > longest_step ? bytes : longest_step;
    }
    AFTER;
    return n;
}
