/* Ruby 2.7: build the whole backtrace, then copy out the window.
 * Time and memory grow with the depth, however little is asked for. */
#include <framecheck.h>
#include <stdlib.h>
#include <string.h>

static size_t list_outermost_first(const fc_frame *frames, size_t depth, fc_entry *all) {
    size_t visible = 0;
    uint32_t line = 0;
    for (size_t i = 0; i < depth; i++) {
        if (frames[i].kind == FC_METHOD)
            line = frames[i].line;
        if (frames[i].kind != FC_HIDDEN)
            all[visible++] = (fc_entry){frames[i].name, line};
    }
    return visible;
}

static void reverse(fc_entry *entries, size_t length) {
    for (size_t i = 0; i < length / 2; i++) {
        fc_entry outer = entries[i];
        entries[i] = entries[length - 1 - i];
        entries[length - 1 - i] = outer;
    }
}

ptrdiff_t framecheck_capture_vm(const fc_frame *frames, size_t depth, size_t skip, size_t count,
                                fc_entry *out) {
    fc_entry *all = malloc((depth ? depth : 1) * sizeof *all);
    if (!all)
        abort();
    size_t visible = list_outermost_first(frames, depth, all);
    reverse(all, visible);

    ptrdiff_t written = FC_PAST_END;
    if (skip <= visible) {
        size_t length = count < visible - skip ? count : visible - skip;
        memcpy(out, all + skip, length * sizeof *out);
        written = (ptrdiff_t)length;
    }
    free(all);
    return written;
}
