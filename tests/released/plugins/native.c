/* A native plug-in with every export. It follows frame pointers, and works only after its setup. */
#define _GNU_SOURCE
#include "framecheck.h"
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

const char framecheck_traits[] = "needs-frame-pointers max-depth=40";
const void *const framecheck_provider = (const void *)syscall;

static size_t most_frames;

void framecheck_setup(void) {
    most_frames = 40;
}

/* The kernel reads the signal set before it refuses the operation, which does not exist. */
static int can_read(const void *address) {
    int saved = errno;
    syscall(SYS_rt_sigprocmask, -1, address, NULL, 8);
    int readable = errno != EFAULT;
    errno = saved;
    return readable;
}

static size_t walk(void *address, void **frame, void **out, size_t skip, size_t count) {
    size_t written = 0;
    for (size_t at = 0; at < most_frames && written < count; at++) {
        if (at >= skip)
            out[written++] = address;
        if (!frame || (uintptr_t)frame % 16 != 0 || !can_read(frame))
            break;
        address = frame[1];
        frame = (void **)*frame > frame ? *frame : NULL;
    }
    return written;
}

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    void **own = __builtin_frame_address(0);
    return walk(own[1], own[0], out, skip, count);
}

size_t framecheck_capture_at(const ucontext_t *at, void **out, size_t skip, size_t count) {
    const greg_t *registers = at->uc_mcontext.gregs;
    return walk((void *)registers[REG_RIP], (void **)registers[REG_RBP], out, skip, count);
}
