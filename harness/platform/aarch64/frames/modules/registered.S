/* A function whose unwind table is only data, for registered.c to hand to the unwinders. As in a
 * JIT's tables, its addresses are absolute. */
#include "../macros.inc"

BEGIN registered
    stp xzr, xzr, [sp, -32]!
1:  stp x0, x30, [sp, 16]
2:  DESCEND (NO_FRAME_POINTER|PASSED_OVER)
    ldr x30, [sp, 24]
    add sp, sp, 32
3:  ret
4:
END registered

.section .data.rel.ro, "aw"
.balign 8
.globl frames, table
frames:
    .quad registered
5:  .long 12, 0
    .byte 1, 0, 1, 0x78, 30 /* The version, no augmentation, the factors and the return column. */
    .byte 0x0c, 31, 0       /* DW_CFA_def_cfa: sp */
table:
    .long 6f - . - 4
    .long . - 5b
    .quad registered, 4b - registered
    .byte 0x40 + 1b - registered, 0x0e, 32 /* DW_CFA_advance_loc, DW_CFA_def_cfa_offset */
    .byte 0x40 + 2b - 1b, 0x80 + 30, 1     /* DW_CFA_offset */
    .byte 0x40 + 3b - 2b, 0x0e, 0, 0xc0 + 30 /* DW_CFA_restore */
    .balign 8, 0
6:  .long 0
