/* Stands in front of a mutant, and adds the fault that FAULT holds, which may be none. It ends in a
 * tail call, so a native subject sees no frame of it. */
#include <framecheck.h>
#include <stdlib.h>

#ifdef VM
__typeof__(framecheck_capture_vm) mutant;

ptrdiff_t framecheck_capture_vm(const fc_frame *frames, size_t depth, size_t skip, size_t count,
                                fc_entry *out) {
    FAULT;
    return mutant(frames, depth, skip, count, out);
}
#else
__typeof__(framecheck_capture) mutant;

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    FAULT;
    return mutant(out, skip, count);
}
#endif
