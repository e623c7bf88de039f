/* The return address is in a register, as in vfork. The fast path of libunwind 1.6.2 tracks only
 * rip, rsp and rbp. It takes a return address in any other register for an undefined one, which
 * marks the outermost frame, and so does not fall back on unw_step. Each run should find main.
 *
 *     cc return-in-register.c && ./a.out                                    # main is found
 *     cc return-in-register.c -DUNW_STEP -lunwind && ./a.out                # main is found
 *     cc return-in-register.c -DUNW_BACKTRACE -lunwind && ./a.out           # main is lost
 *     cc return-in-register.c -DIN=rcx -DUNW_BACKTRACE -lunwind && ./a.out  # main is lost
 *     cc return-in-register.c -DIN=rdx -DUNW_BACKTRACE -lunwind && ./a.out  # main is lost
 */
#include "trap.h"

#ifndef IN
#define IN rdi
#endif
#define QUOTED(name) "%" #name
#define REGISTER(name) QUOTED(name)

/* clang-format off */
FUNCTION(unusual, "pop " REGISTER(IN) "\n"
                  ".cfi_adjust_cfa_offset -8\n"
                  ".cfi_register %rip, " REGISTER(IN) "\n"
                  "nop\n"
                  "ud2\n");
/* clang-format on */
