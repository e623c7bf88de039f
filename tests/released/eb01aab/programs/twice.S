/* The table moves the stack pointer one instruction after the code does. */
    .globl twice
    .type twice, @function
twice:
    .cfi_startproc
    push %rbx
    lea (%rdi,%rdi), %eax
    .cfi_adjust_cfa_offset 8
    pop %rbx
    .cfi_adjust_cfa_offset -8
    ret
    .cfi_endproc
    .size twice, . - twice

    .globl no_table
    .type no_table, @function
no_table:
    nop
    ret
    .size no_table, . - no_table

/* The table is right. plugins/blind.c goes wrong at the two marked instructions. */
    .globl marked
    .type marked, @function
marked:
    .cfi_startproc
    xchg %ax, %ax
    xchg %ax, %ax
    ret
    .cfi_endproc
    .size marked, . - marked
    .section .note.GNU-stack, "", @progbits
