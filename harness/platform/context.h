/* The registers of an interrupted x86-64 thread, and the few instructions that tracing must know.
 */
#ifndef FRAMECHECK_PLATFORM_CONTEXT_H
#define FRAMECHECK_PLATFORM_CONTEXT_H

#include "framecheck/basics.h"
#include <ucontext.h>

enum { SYSTEM_CALL_BYTES = 2, CALL_ARGUMENTS = 3 };

typedef enum {
    INSTRUCTION_OTHER,
    INSTRUCTION_CALL,
    INSTRUCTION_RETURN,
    INSTRUCTION_INDIRECT_JUMP,
    INSTRUCTION_SYSTEM_CALL
} instruction_kind;

/* INSTRUCTION_OTHER if the address cannot be read, as after a call through a bad pointer. */
instruction_kind instruction_at(uint64_t address);

/* A system call that leaves errno alone: a failure is the negated error number. */
long raw_system_call(long number, uint64_t first, uint64_t second, uint64_t third, uint64_t fourth);

static inline uint64_t context_pc(const ucontext_t *at) {
    return (uint64_t)at->uc_mcontext.gregs[REG_RIP];
}

static inline uint64_t context_sp(const ucontext_t *at) {
    return (uint64_t)at->uc_mcontext.gregs[REG_RSP];
}

static inline uint64_t context_fp(const ucontext_t *at) {
    return (uint64_t)at->uc_mcontext.gregs[REG_RBP];
}

/* Where the handler that was given this context returns to. */
static inline uint64_t context_trampoline(const ucontext_t *at) {
    return ((const uint64_t *)at)[-1];
}

static inline void context_move(ucontext_t *at, int bytes) {
    at->uc_mcontext.gregs[REG_RIP] += bytes;
}

/* One of the first CALL_ARGUMENTS, at a function's entry or at a system call. */
static inline uint64_t context_argument(const ucontext_t *at, size_t index) {
    static const int registers[CALL_ARGUMENTS] = {REG_RDI, REG_RSI, REG_RDX};
    return (uint64_t)at->uc_mcontext.gregs[registers[index]];
}

/* While the trap flag is set, every instruction is followed by SIGTRAP. */
enum { TRAP_FLAG = 0x100 };

static inline bool context_is_stepped(const ucontext_t *at) {
    return at->uc_mcontext.gregs[REG_EFL] & TRAP_FLAG;
}

static inline void context_set_stepped(ucontext_t *at, bool stepped) {
    greg_t *flags = &at->uc_mcontext.gregs[REG_EFL];
    *flags = stepped ? *flags | TRAP_FLAG : *flags & ~(greg_t)TRAP_FLAG;
}

__attribute__((always_inline)) static inline uint64_t *stack_pointer(void) {
    uint64_t *pointer;
    __asm__ volatile("mov %%rsp, %0" : "=r"(pointer));
    return pointer;
}

#endif
