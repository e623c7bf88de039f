/* DW_CFA_restore should bring back the CIE's rule for the return address. libgcc 12, which glibc's
 * backtrace calls, leaves the column with no rule, and repeats the interrupted address until the
 * buffer is full. Each run should find main, as gdb does.
 *
 *     cc restore-return.c -DUNW_STEP -lunwind && ./a.out  # main is found
 *     cc restore-return.c && ./a.out                      # main is lost
 *     cc restore-return.c -DGLIBC && ./a.out              # main is lost
 */
#include "trap.h"

FUNCTION(unusual, "pop %rcx\n"
                  ".cfi_adjust_cfa_offset -8\n"
                  ".cfi_register %rip, %rcx\n"
                  "push %rcx\n"
                  ".cfi_adjust_cfa_offset 8\n"
                  ".cfi_restore %rip\n"
                  "nop\n"
                  "ud2\n");
