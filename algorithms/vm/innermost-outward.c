/* Ruby 3.1: walk outward once. A cfunc's line is not known until the next method, so its entry
 * waits and is patched there. The cost does not depend on the depth. */
#include <framecheck.h>

ptrdiff_t framecheck_capture_vm(const fc_frame *frames, size_t depth, size_t skip, size_t count,
                                fc_entry *out) {
    size_t at = depth;
    for (; skip > 0; skip -= frames[--at].kind != FC_HIDDEN)
        if (at == 0)
            return FC_PAST_END;

    /* The last `waiting` entries lack a line, so the walk goes on for them past a full window. */
    size_t written = 0, waiting = 0;
    while (at > 0 && (written < count || waiting > 0)) {
        const fc_frame *frame = &frames[--at];
        if (frame->kind == FC_METHOD) {
            for (; waiting > 0; waiting--)
                out[written - waiting].line = frame->line;
            if (written < count)
                out[written++] = (fc_entry){frame->name, frame->line};
        } else if (frame->kind == FC_CFUNC && written < count) {
            out[written++] = (fc_entry){frame->name, 0};
            waiting++;
        }
    }
    return (ptrdiff_t)written;
}
