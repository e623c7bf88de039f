/* Faulty on purpose: the first fix to Ruby 3.0.0. It makes up for hidden frames by running on past
 * the window's inner end, into the frames that were to be skipped. `caller` acts as `caller(0)`. */
#include <framecheck.h>

ptrdiff_t framecheck_capture_vm(const fc_frame *frames, size_t depth, size_t skip, size_t count,
                                fc_entry *out) {
    if (skip > depth)
        return FC_PAST_END;
    size_t end = depth - skip;
    size_t first = count < end ? end - count : 0;

    size_t length = 0;
    for (size_t i = first; i < depth && length < end - first; i++)
        length += frames[i].kind != FC_HIDDEN;

    uint32_t line = 0;
    for (size_t i = 0, unfilled = length; unfilled > 0; i++) {
        if (frames[i].kind == FC_METHOD)
            line = frames[i].line;
        if (i >= first && frames[i].kind != FC_HIDDEN)
            out[--unfilled] = (fc_entry){frames[i].name, line};
    }
    return (ptrdiff_t)length;
}
