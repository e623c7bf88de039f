/* The table finds the frame's address in a word on the stack. The code itself does not need it. */
#include "macros.inc"

EXPORTED with_saved_stack_pointer
    .cfi_startproc
    PUSH_FRAME_RECORD
    add x9, sp, 48
    str x9, [sp, 24]
    .cfi_escape 0x0f, 3, 0x8f, 24, 0x06 /* DW_CFA_def_cfa_expression: DW_OP_breg31 24, DW_OP_deref */
    mov x9, x1
    add x1, sp, 24
    mov x2, sp
    blr x9
    mov x9, x0
    ldr x0, [sp, 16]
    blr x9
    POP_AND_RETURN
    .cfi_endproc
END with_saved_stack_pointer
