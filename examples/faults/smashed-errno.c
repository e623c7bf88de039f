/* A saved frame pointer is overwritten with an unmapped address. libunwind 1.6.2 tests the address
 * with a system call, and leaves that call's error in errno. A signal's handler must restore it.
 *
 *     cc smashed-errno.c -DUNW_STEP -lunwind && ./a.out          # errno is lost
 *     cc smashed-errno.c -DUNW_BACKTRACE -lunwind && ./a.out     # errno is lost
 *     cc smashed-errno.c -DSOUND -DUNW_STEP -lunwind && ./a.out  # errno is kept
 */
#include "capture.h"
#include <errno.h>
#include <stdint.h>

static void victim(void) {
    uintptr_t *saved = __builtin_frame_address(0), sound = *saved;
#ifndef SOUND
    *saved = ((uintptr_t)1 << 47) - 2048;
#endif
    capture();
    *saved = sound;
}

static void caller(void) {
    victim();
}

int main(void) {
    capture(); /* The first call changes errno on any stack. */
    errno = 0;
    caller();
    int changed = errno != 0;
    printf("errno is %s\n", changed ? "lost" : "kept");
    return changed;
}
