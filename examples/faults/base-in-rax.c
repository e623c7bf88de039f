/* The frame's address is kept in rax, which is DWARF register 0. LLVM's libunwind 14 takes 0 to
 * mean that an expression gives the address, and evaluates one that is not there. Each run should
 * find main.
 *
 *     cc base-in-rax.c && ./a.out                    # main is found
 *     cc base-in-rax.c -l:libunwind.so.1 && ./a.out  # Segmentation fault
 */
#include "trap.h"

FUNCTION(unusual, "mov %rsp, %rax\n"
                  ".cfi_def_cfa_register %rax\n"
                  "and $-64, %rsp\n"
                  "ud2\n");
