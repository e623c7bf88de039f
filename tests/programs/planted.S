/* long planted(long n) returns n + 1. Its unwind table is right unless one of these is defined:
 *
 *   LATE_ROW       the frame's address is wrong at one instruction
 *   LOST_REGISTER  the table does not say where %rbx was saved
 *   WRONG_AT_CALL  the frame's address is wrong where the function calls another
 *   WRONG_CALLEE   the frame's address is wrong in that other function
 *   NO_TABLE       there is none
 *   PADDING        moves the function, as a rebuild would */
#ifdef NO_TABLE
#define CFI(...)
#else
#define CFI(...) __VA_ARGS__
#endif

    .text
#ifdef PADDING
    .skip 200, 0x90
#endif
    .type planted_callee, @function
planted_callee:
    .cfi_startproc
#ifdef WRONG_CALLEE
    .cfi_def_cfa_offset 16
#endif
    lea 1(%rdi), %rax
    ret
    .cfi_endproc
    .size planted_callee, . - planted_callee

    .globl planted
    .type planted, @function
planted:
    CFI(.cfi_startproc)
    push %rbx
    CFI(.cfi_adjust_cfa_offset 8)
#ifndef LOST_REGISTER
    CFI(.cfi_offset %rbx, -16)
#endif
    mov %rdi, %rbx
    sub $32, %rsp
#ifdef LATE_ROW
    movq $0, (%rsp)
#endif
#ifdef WRONG_AT_CALL
    CFI(.cfi_adjust_cfa_offset 16)
    movq $16, 24(%rsp) /* It is taken for the return address. */
    call planted_callee
    add $32, %rsp
    CFI(.cfi_adjust_cfa_offset -16)
#else
    CFI(.cfi_adjust_cfa_offset 32)
    call planted_callee
    add $32, %rsp
    CFI(.cfi_adjust_cfa_offset -32)
#endif
    pop %rbx
    CFI(.cfi_adjust_cfa_offset -8)
    CFI(.cfi_restore %rbx)
    ret
    CFI(.cfi_endproc)
    .size planted, . - planted

    .section .note.GNU-stack, "", @progbits
