/* The innermost-outward walk, made slower on purpose: it first captures EXTRA frames in vain. The
 * builds differ only in that number, so that no change in the layout of code blurs the truth. */
#include <framecheck.h>

__attribute__((noinline)) static ptrdiff_t walk(const fc_frame *, size_t, size_t, size_t,
                                                fc_entry *);
#define framecheck_capture_vm walk
#include "../../algorithms/vm/innermost-outward.c"
#undef framecheck_capture_vm

__attribute__((section(".data"))) static volatile size_t extra = EXTRA;

ptrdiff_t framecheck_capture_vm(const fc_frame *frames, size_t depth, size_t skip, size_t count,
                                fc_entry *out) {
    walk(frames, depth, skip, extra < count ? extra : count, out);
    return walk(frames, depth, skip, count, out);
}
