/* RtlCaptureStackBackTrace, which std::stacktrace and most crash reporters call on Windows. */
#include <framecheck.h>
#include <windows.h>

/* It returns the number of frames as a USHORT. */
const char framecheck_traits[] = "needs-unwind-tables max-depth=65535";

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    if (skip >= MAXLONG)
        return 0;
    /* Its first frame is this function's. */
    return RtlCaptureStackBackTrace((ULONG)skip + 1, count < MAXWORD ? (ULONG)count : MAXWORD, out,
                                    NULL);
}
