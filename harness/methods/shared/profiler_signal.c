#include "methods/shared/profiler_signal.h"
#include "fixtures/native/trail.h"
#include <signal.h>
#include <sys/syscall.h>

typedef struct {
    native_capture_at *work;
    native_call call;
} errand;

static _Thread_local errand *volatile pending;

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    errand *self = pending;
    pending = NULL;
    if (self) /* Or else it came from a profiling timer of the subject's. */
        self->call.result = self->work(context, self->call.out, self->call.skip, self->call.count);
}

/* The system call is made here, so that the interrupted function has a frame pointer. */
__attribute__((noinline)) static void interrupt_self(void) {
    long result = SYS_tgkill, process = getpid(), thread = gettid();
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(process), "S"(thread), "d"((long)SIGPROF)
                     : "rcx", "r11", "memory");
}

size_t call_through(entry_point entry, native_capture_at *work, void **out, size_t skip,
                    size_t count) {
    errand self = {work, {.out = out, .skip = skip, .count = count}};
    if (entry == THROUGH_CAPTURE) {
        self.call.result = work(NULL, out, skip, count);
        KEEP_FRAME();
        return self.call.result;
    }
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_NODEFER}, old;
    sigset_t only, mask;
    sigemptyset(&only);
    sigaddset(&only, SIGPROF);
    sigaction(SIGPROF, &action, &old);
    pthread_sigmask(SIG_UNBLOCK, &only, &mask);
    pending = &self;
    interrupt_self();
    pending = NULL;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    sigaction(SIGPROF, &old, NULL);
    return self.call.result;
}
