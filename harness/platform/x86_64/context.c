#include "platform/context.h"
#include <errno.h>
#include <sys/syscall.h>

long raw_system_call(long number, uint64_t first, uint64_t second, uint64_t third,
                     uint64_t fourth) {
    register uint64_t r10 __asm__("r10") = fourth;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(r10)
                     : "rcx", "r11", "memory");
    return number;
}

/* The kernel reads the set before it rejects the meaningless first argument. */
static bool is_readable(uint64_t address) {
    uint64_t word = address & ~UINT64_C(7);
    return word && raw_system_call(SYS_rt_sigprocmask, UINT64_MAX, word, 0, 8) != -EFAULT;
}

/* REX, and the legacy prefixes that may stand before a branch: bnd, rep, notrack and padding. */
static bool is_prefix(uint8_t byte) {
    return (byte & 0xf0) == 0x40 || byte == 0xf2 || byte == 0xf3 || byte == 0x3e || byte == 0x2e ||
           byte == 0x64 || byte == 0x66 || byte == 0x67;
}

instruction_kind instruction_at(uint64_t address) {
    if (!is_readable(address))
        return INSTRUCTION_OTHER;
    const uint8_t *code = (const uint8_t *)address;
    if (code[0] == 0x0f && code[1] == 0x05)
        return INSTRUCTION_SYSTEM_CALL;
    while (is_prefix(*code))
        code++;
    if (code[0] == 0xc3 || code[0] == 0xc2)
        return INSTRUCTION_RETURN;
    int operation = code[0] == 0xff ? (code[1] >> 3) & 7 : 0;
    if (code[0] == 0xe8 || operation == 2)
        return INSTRUCTION_CALL;
    return operation == 4 ? INSTRUCTION_INDIRECT_JUMP : INSTRUCTION_OTHER;
}
