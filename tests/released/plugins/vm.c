/* A right VM capture. With STALE in its environment, it goes wrong once it has seen a cfunc. */
#include "framecheck.h"
#include <stdlib.h>

static int goes_stale, is_stale;

void framecheck_setup(void) {
    goes_stale = getenv("STALE") != NULL;
}

static uint32_t line_at(const fc_frame *frames, size_t at) {
    while (at > 0 && frames[at].kind != FC_METHOD)
        at--;
    return frames[at].kind == FC_METHOD ? frames[at].line : 0;
}

ptrdiff_t framecheck_capture_vm(const fc_frame *frames, size_t depth, size_t skip, size_t count,
                                fc_entry *out) {
    size_t written = 0;
    int was_stale = is_stale;
    for (size_t at = depth; at-- > 0;) {
        is_stale |= goes_stale && frames[at].kind == FC_CFUNC;
        if (frames[at].kind == FC_HIDDEN)
            continue;
        if (skip > 0)
            skip--;
        else if (count == FC_ALL || written < count)
            out[written++] = (fc_entry){frames[at].name, line_at(frames, at) + was_stale};
    }
    return skip > 0 ? FC_PAST_END : (ptrdiff_t)written;
}
