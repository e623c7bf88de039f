/* cpptrace's names and lines. With cpptrace installed under PREFIX:
 *
 *     CFLAGS=-I$PREFIX/include LDLIBS="-L$PREFIX/lib -Wl,-rpath,$PREFIX/lib -lcpptrace" \
 *         framecheck check cpptrace.cc --built-with 'gcc O2' */
#include <algorithm>
#include <cpptrace/cpptrace.hpp>
#include <framecheck.h>

size_t framecheck_symbolize(const void *return_address, fc_source *out, size_t room) {
    static cpptrace::stacktrace trace;
    /* A raw trace holds addresses within the calls. */
    trace = cpptrace::raw_trace{{reinterpret_cast<uintptr_t>(return_address) - 1}}.resolve();
    size_t length = std::min(room, trace.frames.size());
    for (size_t i = 0; i < length; i++) {
        const cpptrace::stacktrace_frame &frame = trace.frames[i];
        /* With no line, its file is the executable or library. */
        uint32_t line = frame.line.value_or(0);
        out[i] = {frame.symbol.c_str(), line ? frame.filename.c_str() : nullptr, line};
    }
    return length;
}
