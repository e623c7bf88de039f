#include "platform/context.h"
#include "platform/aarch64/readable.h"
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FRAME_POINTER = 29 };

bool context_is_system_call(uint64_t address) {
    return address % sizeof(uint32_t) == 0 && readable_at(address) &&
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

static capture_from_context *chosen_capture_at;

/* `pushed` holds x19 to x30, which are the registers that calls preserve and the return address. */
__attribute__((used)) static size_t capture_from(void **out, size_t skip, size_t count,
                                                 const uint64_t *pushed) {
    enum { FIRST = 19, PUSHED = 12 };
    ucontext_t at = {.uc_mcontext = {.sp = (uint64_t)(pushed + PUSHED), .pc = pushed[PUSHED - 1]}};
    memcpy(&at.uc_mcontext.regs[FIRST], pushed, PUSHED * sizeof *pushed);
    return chosen_capture_at(&at, out, skip, count);
}

capture_from_call context_of_caller __attribute__((visibility("hidden")));
__asm__(".pushsection .text\n"
        ".type context_of_caller, %function\n"
        ".p2align 2\n"
        "context_of_caller:\n"
        ".cfi_startproc\n"
        "    sub sp, sp, 96\n"
        "    .cfi_def_cfa_offset 96\n"
        ".irp saved, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30\n"
        "    str x\\saved, [sp, 8 * (\\saved - 19)]\n"
        ".endr\n"
        "    .cfi_offset x30, -8\n"
        "    mov x3, sp\n"
        "    bl capture_from\n"
        "    ldr x30, [sp, 88]\n"
        "    .cfi_restore x30\n"
        "    add sp, sp, 96\n"
        "    .cfi_def_cfa_offset 0\n"
        "    ret\n"
        ".cfi_endproc\n"
        ".size context_of_caller, . - context_of_caller\n"
        ".popsection");

capture_from_call *context_capture_through(capture_from_context *capture_at) {
    chosen_capture_at = capture_at;
    return context_of_caller;
}
