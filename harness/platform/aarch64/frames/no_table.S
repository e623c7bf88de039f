/* Functions that no unwind table covers. */
#include "macros.inc"

.macro WITH_FRAME_POINTER
    stp x29, x30, [sp, -32]!
    mov x29, sp
    stp x0, xzr, [sp, 16]
    DESCEND NO_UNWIND_TABLE
    ldp x29, x30, [sp], 32
    ret
.endm

.macro WITH_NOTHING
    stp xzr, xzr, [sp, -32]!
    stp x0, x30, [sp, 16]
    DESCEND (NO_UNWIND_TABLE|NO_FRAME_POINTER|PASSED_OVER)
    ldr x30, [sp, 24]
    add sp, sp, 32
    ret
.endm

COPIES no_table, WITH_FRAME_POINTER
COPIES bare, WITH_NOTHING
.globl no_table_end
.hidden no_table_end
no_table_end:

/* The same code as data, for jit.c to copy. */
.section .rodata
.p2align 2
.globl jit_template, jit_template_end
.hidden jit_template, jit_template_end
jit_template:
    WITH_FRAME_POINTER
jit_template_end:
