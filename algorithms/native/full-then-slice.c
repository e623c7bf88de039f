/* Captures the whole stack on the heap, then copies the window. Time and memory grow with the
 * depth, however small the window. */
#include "frame_walk.h"
#include <stdlib.h>
#include <string.h>

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    const frame_walk start = walk_from(__builtin_frame_address(0));
    size_t depth = 0;
    for (frame_walk walk = start; walk.record; walk_step(&walk))
        depth++;
    void **all = skip < depth ? malloc(depth * sizeof *all) : NULL;
    if (!all)
        return 0;

    frame_walk walk = start;
    for (size_t i = 0; i < depth && walk.record; i++)
        all[i] = walk_step(&walk);

    size_t length = count < depth - skip ? count : depth - skip;
    memcpy(out, all + skip, length * sizeof *all);
    free(all);
    return length;
}
