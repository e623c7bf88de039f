/* A signal arrives at the first instruction of a row. LLVM's libunwind 14 applies only the rows
 * that begin before an address, which is right for a return address alone. With -DLATER the signal
 * comes one instruction later. Each run should find main.
 *
 *     cc first-of-row.c && ./a.out                            # main is found
 *     cc first-of-row.c -l:libunwind.so.1 && ./a.out          # main is lost
 *     cc first-of-row.c -DLATER -l:libunwind.so.1 && ./a.out  # main is found
 */
#include "trap.h"

#ifdef LATER
#define DELAY "nop\n"
#else
#define DELAY ""
#endif

FUNCTION(unusual, "push $0\n"
                  ".cfi_adjust_cfa_offset 8\n" DELAY "ud2\n");
