/* A frame-pointer walk whose framecheck_capture_at takes AT_NS on the fake clock, and whose plain
 * capture takes 1,000 ns. Without AT_NS it has no framecheck_capture_at. */
#define _GNU_SOURCE
#include "fake_clock.h"
#include <framecheck.h>

static size_t right_capture_at(const ucontext_t *, void **, size_t, size_t) __attribute__((unused));
static size_t right_capture(void **, size_t, size_t);
#define framecheck_capture right_capture
#define framecheck_capture_at right_capture_at
#include "../../../algorithms/native/frame-pointers.c"
#undef framecheck_capture
#undef framecheck_capture_at

/* The call is a tail call, so it adds no frame. */
size_t framecheck_capture(void **out, size_t skip, size_t count) {
    size_t (*volatile next)(void **, size_t, size_t) = right_capture;
    compute(1000);
    return next(out, skip, count);
}

#ifdef AT_NS
size_t framecheck_capture_at(const ucontext_t *at, void **out, size_t skip, size_t count) {
    compute(AT_NS);
    return right_capture_at(at, out, skip, count);
}
#endif
