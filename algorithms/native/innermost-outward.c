/* Walks outward once and stops at the end of the window, so depth costs nothing. */
#include "frame_walk.h"

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    frame_walk walk = walk_from(__builtin_frame_address(0));
    for (; walk.record && skip > 0; skip--)
        walk_step(&walk);

    size_t written = 0;
    for (; written < count && walk.record; written++)
        out[written] = walk_step(&walk);
    return written;
}
