/* The frame's address is kept in rbx, and a callee leaves rbx alone. In libdw 0.188 the list of
 * registers that a call preserves has DWARF register 0 (rax) in place of 3 (rbx), so rbx is lost in
 * a frame with no rule for it. With -DSAME_VALUE the callee has such a rule. Each run should find
 * main.
 *
 *     cc base-in-rbx.c && ./a.out                            # main is found
 *     cc base-in-rbx.c -DLIBDW -ldw && ./a.out               # main is lost
 *     cc base-in-rbx.c -DSAME_VALUE -DLIBDW -ldw && ./a.out  # main is found
 */
#include "trap.h"

#ifdef SAME_VALUE
#define RULE ".cfi_same_value %rbx\n"
#else
#define RULE ""
#endif

FUNCTION(callee, RULE "nop\n"
                      "ud2\n");

/* It clears rbp, so that libdw's guess by the frame pointer cannot hide the fault. */
FUNCTION(unusual, "push %rbx\n"
                  ".cfi_adjust_cfa_offset 8\n"
                  ".cfi_offset %rbx, -16\n"
                  "push %rbp\n"
                  ".cfi_adjust_cfa_offset 8\n"
                  ".cfi_offset %rbp, -24\n"
                  "xor %ebp, %ebp\n"
                  "mov %rsp, %rbx\n"
                  ".cfi_def_cfa_register %rbx\n"
                  "and $-64, %rsp\n"
                  "call callee\n"
                  "ud2\n");
