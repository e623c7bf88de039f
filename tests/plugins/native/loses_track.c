/* One bug that shows under two names. It passes over the caller of a big frame, and from then on
 * reports a null address for each frame with a variable-length array. */
#include <framecheck.h>
#include <stdbool.h>

enum { PLAIN_BYTES = 100, BIG_BYTES = 10000 };

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    size_t written = 0;
    bool lost = false;
    for (void **frame = __builtin_frame_address(0); frame && written < count; frame = *frame) {
        ptrdiff_t bytes = *frame ? (char *)*frame - (char *)frame : 0;
        if (skip > 0)
            skip--;
        else
            out[written++] = lost && bytes > PLAIN_BYTES && bytes < BIG_BYTES ? NULL : frame[1];
        if (bytes >= BIG_BYTES && !lost) {
            frame = *frame;
            lost = true;
        }
    }
    return written;
}
