/* A model of std::stacktrace in Microsoft's library: every capture allocates and clears room for
 * 65,535 entries, whatever it returns, and frames beyond those are lost. */
#include "frame_walk.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_FRAMES = 65535 };

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    void **buffer = calloc(MOST_FRAMES, sizeof *buffer);
    if (!buffer)
        return 0;
    size_t length = walk_window(walk_from(__builtin_frame_address(0)), buffer, skip,
                                count < MOST_FRAMES ? count : MOST_FRAMES);
    memcpy(out, buffer, length * sizeof *buffer);
    free(buffer);
    return length;
}
