/* Counts the frames to size the window, then walks again and keeps only the window. It needs no
 * memory, but its time still grows with the depth. */
#include "frame_walk.h"

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    const frame_walk start = walk_from(__builtin_frame_address(0));
    size_t depth = 0;
    for (frame_walk walk = start; walk.record; walk_step(&walk))
        depth++;
    if (skip >= depth)
        return 0;

    size_t length = count < depth - skip ? count : depth - skip, written = 0;
    frame_walk walk = start;
    for (; skip > 0 && walk.record; skip--)
        walk_step(&walk);
    for (; written < length && walk.record; written++)
        out[written] = walk_step(&walk);
    return written;
}
