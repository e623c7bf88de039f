/* A right and signal-safe plug-in, into which a test plants a fault with -D:
 *
 *   BEFORE  statements that run before each capture
 *   AFTER   statements that run after it; they may change `written`
 *   AT      statements that run first in framecheck_capture_at alone
 *   SETUP   statements for framecheck_setup */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "../../../algorithms/native/kernel_can_read.h"
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <framecheck.h>
#include <link.h>
#include <pthread.h>
#include <setjmp.h>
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
#ifndef AT
#define AT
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

void *allocate_for_ever(void *blocks_signals) {
    if (blocks_signals)
        change_mask(SIG_BLOCK, 0, NULL);
    for (;; flag = 1) {
        void *volatile own = malloc(40);
        free(own);
    }
}

void start_allocating_thread(int blocks_signals) {
    pthread_t thread;
    pthread_create(&thread, NULL, allocate_for_ever, blocks_signals ? scratch : NULL);
    while (!flag)
        continue;
}

static sigjmp_buf recovery;

static void recover(int number) {
    siglongjmp(recovery, number);
}

/* As a guarded walk does, with a handler that blocks every signal. */
void survive_a_bad_read(void) {
    struct sigaction action = {.sa_handler = recover}, old;
    sigfillset(&action.sa_mask);
    sigaction(SIGSEGV, &action, &old);
    if (!sigsetjmp(recovery, 1))
        flag = *(volatile int *)block;
    sigaction(SIGSEGV, &old, NULL);
}

void framecheck_setup(void) {
    SETUP;
}

const char framecheck_traits[] = "needs-frame-pointers";

/* Under a thread's first frame, libc may have left anything in the frame pointer. */
static int can_read(void *const *frame, void *const *known) {
    uintptr_t address = (uintptr_t)frame;
    return address % 16 == 0 &&
           (address / 4096 == (uintptr_t)known / 4096 || kernel_can_read(address));
}

static size_t walk(void *const *frame, void **out, size_t skip, size_t count) {
    size_t written = 0;
    BEFORE;
    for (size_t at = 0; frame && written < count; at++) {
        if (at >= skip)
            out[written++] = frame[1];
        void *const *caller = frame[0];
        frame =
            caller > frame && caller - frame < 1 << 20 && can_read(caller, frame) ? caller : NULL;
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
    frame = distance < 1 << 20 ? frame : NULL;
    AT;
    if (skip || !count)
        return walk(frame, out, skip - 1, count);
    out[0] = (void *)at->uc_mcontext.gregs[REG_RIP];
    return 1 + walk(frame, out + 1, 0, count - 1);
}
