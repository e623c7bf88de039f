/* Counts the frames to size the window, then walks again and keeps only the window. It needs no
 * memory, but its time still grows with the depth. */
#include "frame_walk.h"

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    frame_walk walk = walk_from(__builtin_frame_address(0));
    size_t depth = walk_length(walk);
    if (skip >= depth)
        return 0;
    return walk_window(walk, out, skip, count < depth - skip ? count : depth - skip);
}
