/* Abseil's GetStackTrace, a frame-pointer walk that gives up on a step of over 100,000 bytes. */
#include <absl/debugging/stacktrace.h>
#include <climits>
#include <framecheck.h>

const char framecheck_traits[] = "needs-frame-pointers";
const void *const framecheck_provider = reinterpret_cast<const void *>(absl::GetStackTrace);

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    if (skip >= INT_MAX)
        return 0;
    return absl::GetStackTrace(out, static_cast<int>(count), static_cast<int>(skip) + 1);
}
