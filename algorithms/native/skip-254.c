/* A model of CaptureStackBackTrace on Windows, which returns nothing for a skip above 254. */
#include "frame_walk.h"

enum { GREATEST_SKIP = 254 };

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    if (skip > GREATEST_SKIP)
        return 0;
    return walk_window(walk_from(__builtin_frame_address(0)), out, skip, count);
}
