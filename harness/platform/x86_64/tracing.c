#include "platform/x86_64/tracing.h"

long tracing_system_call(long number, uint64_t first, uint64_t second, uint64_t third,
                         uint64_t fourth) {
    register uint64_t r10 __asm__("r10") = fourth;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(r10)
                     : "rcx", "r11", "memory");
    return number;
}
