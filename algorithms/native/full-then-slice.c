/* Captures the whole stack on the heap, then copies the window. Time and memory grow with the
 * depth, however small the window. */
#include "frame_walk.h"
#include <stdlib.h>
#include <string.h>

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    frame_walk walk = walk_from(__builtin_frame_address(0));
    size_t depth = walk_length(walk);
    void **all = skip < depth ? malloc(depth * sizeof *all) : NULL;
    if (!all)
        return 0;
    walk_window(walk, all, 0, depth);
    size_t length = count < depth - skip ? count : depth - skip;
    memcpy(out, all + skip, length * sizeof *all);
    free(all);
    return length;
}
