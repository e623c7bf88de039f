/* What Ruby 3.0.0 set out to do: count the visible frames, then walk inward and build entries only
 * inside the window. It needs no memory, but its time still grows with the depth. */
#include <framecheck.h>

ptrdiff_t framecheck_capture_vm(const fc_frame *frames, size_t depth, size_t skip, size_t count,
                                fc_entry *out) {
    size_t visible = 0;
    for (size_t i = 0; i < depth; i++)
        visible += frames[i].kind != FC_HIDDEN;
    if (skip > visible)
        return FC_PAST_END;

    size_t length = count < visible - skip ? count : visible - skip;
    size_t before_window = visible - skip - length;
    uint32_t line = 0;
    for (size_t i = 0, unfilled = length; unfilled > 0; i++) {
        if (frames[i].kind == FC_HIDDEN)
            continue;
        if (frames[i].kind == FC_METHOD)
            line = frames[i].line;
        if (before_window > 0)
            before_window--;
        else
            out[--unfilled] = (fc_entry){frames[i].name, line};
    }
    return (ptrdiff_t)length;
}
