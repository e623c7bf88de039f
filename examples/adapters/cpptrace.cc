/* cpptrace's raw trace. With cpptrace installed under PREFIX:
 *
 *     CFLAGS=-I$PREFIX/include LDLIBS="-L$PREFIX/lib -Wl,-rpath,$PREFIX/lib -lcpptrace" \
 *         framecheck check cpptrace.cc --frames plain */
#include <algorithm>
#include <cpptrace/cpptrace.hpp>
#include <framecheck.h>

const char framecheck_traits[] = "needs-unwind-tables call-site-addresses";

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    cpptrace::raw_trace trace = cpptrace::generate_raw_trace(skip + 1, count);
    size_t length = std::min(count, trace.frames.size());
    for (size_t i = 0; i < length; i++)
        out[i] = reinterpret_cast<void *>(trace.frames[i]);
    return length;
}
