/* A frame says where it saved xmm6, as an ms_abi function does. LLVM's libunwind 14 and libunwind
 * 1.6.2 keep no such column, and treat the rule as an error. Each run should find main.
 *
 *     cc saved-xmm.c && ./a.out                           # main is found
 *     cc saved-xmm.c -l:libunwind.so.1 && ./a.out         # main is lost
 *     cc saved-xmm.c -DUNW_STEP -lunwind && ./a.out       # main is lost
 *     cc saved-xmm.c -DUNW_BACKTRACE -lunwind && ./a.out  # main is lost
 */
#include "trap.h"

FUNCTION(unusual, "sub $24, %rsp\n"
                  ".cfi_adjust_cfa_offset 24\n"
                  "movups %xmm6, (%rsp)\n"
                  ".cfi_offset %xmm6, -32\n"
                  "nop\n"
                  "ud2\n");
