#include "core/judge/trace.h"
#include "support/heap.h"
#include <string.h>

fc_trace trace_copy(fc_trace trace, trace_buffer *buffer) {
    buffer->count = trace_length(trace);
    RESERVE(*buffer, buffer->count + 1);
    if (buffer->count)
        memcpy(buffer->items, trace.entries, buffer->count * sizeof *buffer->items);
    return (fc_trace){trace.count, buffer->items};
}

bool trace_is_prefix(fc_trace part, fc_trace of) {
    return part.count <= of.count &&
           (part.count <= 0 ||
            memcmp(part.entries, of.entries, (size_t)part.count * sizeof *part.entries) == 0);
}

bool trace_equals(fc_trace a, fc_trace b) {
    return a.count == b.count && trace_is_prefix(a, b);
}

size_t trace_agreeing(fc_trace a, fc_trace b) {
    ptrdiff_t agreeing = 0;
    while (agreeing < a.count && agreeing < b.count && a.entries[agreeing] == b.entries[agreeing])
        agreeing++;
    return (size_t)agreeing;
}

ptrdiff_t trace_find(fc_trace part, fc_trace whole, ptrdiff_t from) {
    /* memmem is slow to start, but stays linear where recursion makes many places look alike. */
    enum { MOST_NEAR_MISSES = 8 };
    size_t bytes = (size_t)part.count * sizeof *part.entries;
    for (size_t near_misses = 0; from + part.count <= whole.count; from++) {
        if (near_misses > MOST_NEAR_MISSES) {
            const char *found =
                memmem(whole.entries + from, (size_t)(whole.count - from) * sizeof *part.entries,
                       part.entries, bytes);
            if (!found)
                break;
            from = (found - (const char *)whole.entries) / (ptrdiff_t)sizeof *part.entries;
        }
        if (whole.entries[from] != part.entries[0])
            continue;
        if (memcmp(whole.entries + from, part.entries, bytes) == 0)
            return from;
        near_misses++;
    }
    return -1;
}
