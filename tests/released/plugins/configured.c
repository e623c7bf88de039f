/* Right only if the flags, libraries, preloads and environment of its settings all arrive. */
#include "framecheck.h"
#include <stdlib.h>

int my_backtrace(void **buffer, int size);
void preloaded(void) __attribute__((weak));

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    void *all[MOST_FRAMES];
    if (!preloaded || !getenv("TEXT") || !getenv("NUMBER"))
        return 0;
    size_t depth = (size_t)my_backtrace(all, MOST_FRAMES), written = 0;
    for (size_t at = 1; at < depth && written < count; at++)
        if (at > skip)
            out[written++] = all[at];
    return written;
}
