/* Walks outward once and stops at the end of the window, so depth costs nothing. */
#include "frame_walk.h"

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    return walk_window(walk_from(__builtin_frame_address(0)), out, skip, count);
}
