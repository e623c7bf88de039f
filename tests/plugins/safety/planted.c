/* A right and signal-safe plug-in, into which a test plants a fault with -D:
 *
 *   BEFORE  statements that run before each capture
 *   AFTER   statements that run after it; they may change `written`
 *   SETUP   statements for framecheck_setup */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <framecheck.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef BEFORE
#define BEFORE
#endif
#ifndef AFTER
#define AFTER
#endif
#ifndef SETUP
#define SETUP
#endif

/* For the planted statements. */
void *volatile block;
volatile int calls, flag;
atomic_flag busy = ATOMIC_FLAG_INIT;
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
_Thread_local int thread_calls __attribute__((tls_model("initial-exec")));
void *scratch[64];

int first_module(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)module, (void)size, (void)unused;
    return 1;
}

void change_mask(int how, int number, sigset_t *old) {
    sigset_t set;
    sigemptyset(&set);
    if (number)
        sigaddset(&set, number);
    else
        sigfillset(&set);
    pthread_sigmask(how, &set, old);
}

void framecheck_setup(void) {
    SETUP;
}

const char framecheck_traits[] = "needs-frame-pointers";

static size_t walk(void *const *frame, void **out, size_t skip, size_t count) {
    size_t written = 0;
    BEFORE;
    for (size_t at = 0; frame && written < count; at++) {
        if (at >= skip)
            out[written++] = frame[1];
        void *const *caller = frame[0];
        frame = caller > frame && caller - frame < 1 << 20 ? caller : NULL;
    }
    AFTER;
    return written;
}

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    volatile size_t written = walk(__builtin_frame_address(0), out, skip, count);
    return written;
}

size_t framecheck_capture_at(const ucontext_t *at, void **out, size_t skip, size_t count) {
    void *const *frame = (void *const *)at->uc_mcontext.gregs[REG_RBP];
    size_t distance = (size_t)frame - (size_t)at->uc_mcontext.gregs[REG_RSP];
    if (skip || !count)
        return 0;
    out[0] = (void *)at->uc_mcontext.gregs[REG_RIP];
    return 1 + walk(distance < 1 << 20 ? frame : NULL, out + 1, 0, count - 1);
}
