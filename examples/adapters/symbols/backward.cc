/* backward-cpp, with its libdw back end.
 *
 *     LDLIBS=-ldw framecheck check backward.cc --built-with 'gcc O2' */
#define BACKWARD_HAS_DW 1
#include <backward.hpp>
#include <framecheck.h>

static fc_source frame_of(const backward::ResolvedTrace::SourceLoc &place) {
    return {place.function.c_str(), place.filename.c_str(), place.line};
}

size_t framecheck_symbolize(const void *return_address, fc_source *out, size_t room) {
    static backward::TraceResolver resolver;
    static backward::ResolvedTrace trace;
    /* Its own walk steps back into the call, so its resolver does not. */
    void *call = const_cast<char *>(static_cast<const char *>(return_address) - 1);
    trace = resolver.resolve(backward::Trace(call, 0));
    if (trace.source.function.empty())
        trace.source.function = trace.object_function;
    size_t written = 0;
    if (room > 0)
        out[written++] = frame_of(trace.source);
    for (size_t i = 0; i < trace.inliners.size() && written < room; i++)
        out[written++] = frame_of(trace.inliners[i]);
    return written;
}
