/* A saved frame pointer is overwritten with an unmapped address. Each walk should end there, as
 * unw_step's does. libgcc 12, glibc 2.36 and LLVM's libunwind 14 read it untested. So does
 * unw_backtrace in libunwind 1.6.2, but only once it has cached the frame's rule: -DSEEN walks the
 * sound stack first.
 *
 *     cc smashed.c -DUNW_STEP -lunwind && ./a.out              # the walk ends
 *     cc smashed.c -DSEEN -DUNW_STEP -lunwind && ./a.out       # the walk ends
 *     cc smashed.c -DUNW_BACKTRACE -lunwind && ./a.out         # the walk ends
 *     cc smashed.c -DSEEN -DUNW_BACKTRACE -lunwind && ./a.out  # Segmentation fault
 *     cc smashed.c && ./a.out                                  # Segmentation fault
 *     cc smashed.c -DGLIBC && ./a.out                          # Segmentation fault
 *     cc smashed.c -l:libunwind.so.1 && ./a.out                # Segmentation fault
 */
#include "capture.h"
#include <stdint.h>

/* Linux maps nothing in the last page below 2^47. */
static const uintptr_t unmapped = ((uintptr_t)1 << 47) - 2048;

/* Without optimisation every function has a frame pointer, and its caller's is saved at it. */
static void victim(int is_smashed) {
    uintptr_t *saved = __builtin_frame_address(0), sound = *saved;
    if (is_smashed)
        *saved = unmapped;
    capture();
    *saved = sound;
}

int main(void) {
#ifdef SEEN
    int first_round = 0;
#else
    int first_round = 1;
#endif
    for (int round = first_round; round < 2; round++)
        victim(round);
    puts(depth > 0 ? "the walk ends" : "no frames");
    return depth == 0;
}
