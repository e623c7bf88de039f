#include "platform/context.h"
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FRAME_POINTER = 29 };

/* The kernel reads the set before it rejects the meaningless first argument. */
static bool is_readable(uint64_t address) {
    uint64_t word = address & ~UINT64_C(7);
    int saved = errno;
    syscall(SYS_rt_sigprocmask, -1, word, NULL, sizeof word);
    bool readable = word && errno != EFAULT;
    errno = saved;
    return readable;
}

bool context_is_system_call(uint64_t address) {
    return address % sizeof(uint32_t) == 0 && is_readable(address) &&
           (*(const uint32_t *)address & 0xffe0001f) == 0xd4000001; /* svc */
}

uint64_t context_pc(const ucontext_t *at) {
    return at->uc_mcontext.pc;
}

uint64_t context_sp(const ucontext_t *at) {
    return at->uc_mcontext.sp;
}

uint64_t context_fp(const ucontext_t *at) {
    return at->uc_mcontext.regs[FRAME_POINTER];
}

uint64_t context_argument(const ucontext_t *at, size_t index) {
    return at->uc_mcontext.regs[index];
}

/* Not every kernel or emulator records the kind of access. */
bool context_was_writing(const ucontext_t *at) {
    (void)at;
    return true;
}

/* The system call is made here, because libc's wrappers have no frame pointer. */
__attribute__((noinline)) void context_signal_self(int number) {
    long process = getpid(), thread = gettid();
    register long x0 __asm__("x0") = process, x1 __asm__("x1") = thread;
    register long x2 __asm__("x2") = number, x8 __asm__("x8") = SYS_tgkill;
    __asm__ volatile("svc #0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x8) : "memory");
}

__asm__(".pushsection .text\n"
        ".globl context_stack_pointer\n"
        ".type context_stack_pointer, %function\n"
        ".p2align 2\n"
        "context_stack_pointer:\n"
        ".cfi_startproc\n"
        "    mov x0, sp\n"
        "    ret\n"
        ".cfi_endproc\n"
        ".size context_stack_pointer, . - context_stack_pointer\n"
        ".popsection");

capture_from_call *context_capture_through(capture_from_context *capture_at) {
    (void)capture_at;
    return NULL;
}
