/* The classic guarded walk: follow frame pointers while they are aligned, readable and rising. */
#include "frame_walk.h"

static size_t walk_upwards(const void *frame_pointer, void **out, size_t skip, size_t count) {
    frame_walk walk = walk_from(frame_pointer);
    walk.only_upwards = true;
    return walk_window(walk, out, skip, count);
}

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    return walk_upwards(__builtin_frame_address(0), out, skip, count);
}

size_t framecheck_capture_at(const ucontext_t *at, void **out, size_t skip, size_t count) {
#ifdef __x86_64__
    void *interrupted = (void *)at->uc_mcontext.gregs[REG_RIP];
    const void *frame_pointer = (const void *)at->uc_mcontext.gregs[REG_RBP];
#else
    void *interrupted = (void *)at->uc_mcontext.pc;
    const void *frame_pointer = (const void *)at->uc_mcontext.regs[29];
#endif
    if (skip > 0)
        return walk_upwards(frame_pointer, out, skip - 1, count);
    if (count == 0)
        return 0;
    out[0] = interrupted;
    return 1 + walk_upwards(frame_pointer, out + 1, 0, count - 1);
}
