/* The caller's rsp has a rule of its own, and differs from the frame's address, as in longjmp.
 * libunwind 1.6.2 goes on from the frame's address. Each run should find main.
 *
 *     cc saved-rsp.c && ./a.out                           # main is found
 *     cc saved-rsp.c -DUNW_STEP -lunwind && ./a.out       # main is lost
 *     cc saved-rsp.c -DUNW_BACKTRACE -lunwind && ./a.out  # main is lost
 */
#include "trap.h"

/* The zeroes are what a walk from the wrong rsp takes for the caller's frame. */
FUNCTION(unusual, "lea 8(%rsp), %rax\n"
                  "mov (%rsp), %rcx\n"
                  ".rept 8\n"
                  "push $0\n"
                  ".cfi_adjust_cfa_offset 8\n"
                  ".endr\n"
                  "push %rcx\n"
                  ".cfi_adjust_cfa_offset 8\n"
                  "push %rax\n"
                  ".cfi_def_cfa_offset 16\n"
                  ".cfi_offset %rsp, -16\n"
                  "nop\n"
                  "ud2\n");
