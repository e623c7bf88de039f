/* A function whose unwind table is only data, for registered.c to hand to the unwinders. As in a
 * JIT's tables, its addresses are absolute. */
#include "../macros.inc"

BEGIN registered
    sub $24, %rsp
1:  mov %rdi, (%rsp)
    movq $0, 8(%rsp)
    movq $0, 16(%rsp)
    DESCEND 24(%rsp), NO_FRAME_POINTER | PASSED_OVER
    add $24, %rsp
2:  ret
3:
END registered

.section .data.rel.ro, "aw"
.balign 8
.globl frames, table
frames:
    .quad registered
4:  .long 12, 0
    .byte 1, 0, 1, 0x78, 16 /* The version, no augmentation, the factors and the return column. */
    .byte 0x0c, 7, 8        /* DW_CFA_def_cfa: rsp + 8 */
table:
    .long 5f - . - 4
    .long . - 4b
    .quad registered, 3b - registered
    .byte 0x90, 1                         /* DW_CFA_offset: the return address */
    .byte 0x40 + 1b - registered, 0x0e, 32 /* DW_CFA_advance_loc, DW_CFA_def_cfa_offset */
    .byte 0x40 + 2b - 1b, 0x0e, 8
    .balign 8, 0
5:  .long 0
