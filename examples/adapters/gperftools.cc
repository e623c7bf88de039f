/* gperftools' GetStackTrace. TCMALLOC_STACKTRACE_METHOD chooses the unwinder behind it.
 *
 *     LDLIBS=-lprofiler framecheck check gperftools.cc --frames plain */
#include <framecheck.h>
#include <gperftools/stacktrace.h>

const char framecheck_traits[] = "needs-unwind-tables";
const void *const framecheck_provider = reinterpret_cast<const void *>(GetStackTrace);

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    return GetStackTrace(out, static_cast<int>(count), static_cast<int>(skip) + 1);
}
