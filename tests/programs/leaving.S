/* Functions that call their argument, and whose frames end in unusual ways. Each has a wrong unwind
 * table, unless SOUND is defined. */
#ifdef SOUND
#define IF_SOUND(...) __VA_ARGS__
#else
#define IF_SOUND(...)
#endif

.macro BEGIN name
    .globl \name
    .type \name, @function
\name:
    .cfi_startproc
.endm

.macro END name
    .cfi_endproc
    .size \name, . - \name
.endm

    .text
BEGIN pushes
    push %rbx
    .cfi_adjust_cfa_offset 8
    IF_SOUND(.cfi_offset %rbx, -16)
    mov $77, %ebx
    call *%rdi
    pop %rbx
    .cfi_adjust_cfa_offset -8
    ret
END pushes

BEGIN stores
    sub $24, %rsp
    .cfi_adjust_cfa_offset 24
    mov %r13, 8(%rsp)
    IF_SOUND(.cfi_offset %r13, -24)
    mov $77, %r13d
    call *%rdi
    mov 8(%rsp), %r13
    add $24, %rsp
    .cfi_adjust_cfa_offset -24
    ret
END stores

/* Nothing in its code looks like saving rbx, as the copy is negated. */
BEGIN disguises
    mov %rbx, %rax
    not %rax
    push %rax
    .cfi_adjust_cfa_offset 8
    mov $77, %ebx
    call *%rdi
    pop %rax
    .cfi_adjust_cfa_offset -8
    not %rax
    xchg %rax, %rbx
    ret
END disguises

/* This table is always right: no rule could bring rbx back, though a copy lies on the stack. */
BEGIN overwrites
    sub $8, %rsp
    .cfi_adjust_cfa_offset 8
    mov %rbx, -8(%rsp)
    mov $77, %ebx
    call *%rdi
    ud2
END overwrites

/* The table is late for one instruction. The function then moves rsp and jumps within itself, as
 * compiled code does where a `switch` follows a variable-length array. */
.macro JUMPS name, bytes
BEGIN \name
    push %rbp
    IF_SOUND(.cfi_def_cfa_offset 16)
    mov %rsp, %rbp
    .cfi_def_cfa %rbp, 16
    .cfi_offset %rbp, -16
    sub $64, %rsp
    lea -\bytes(%rbp), %rax
    mov %rax, %rsp
    lea 1f(%rip), %rax
    jmp *%rax
1:  call *%rdi
    leave
    .cfi_def_cfa %rsp, 8
    ret
END \name
.endm
JUMPS frees_then_jumps, 0
JUMPS allocates_then_jumps, 256
JUMPS allocates_much_then_jumps, 65536

BEGIN tail_calls
    push %rax
    IF_SOUND(.cfi_adjust_cfa_offset 8)
    pop %rax
    IF_SOUND(.cfi_adjust_cfa_offset -8)
    jmp *%rdi
END tail_calls

/* switch_stack(from, to) is a context switch as coroutine libraries write it. */
BEGIN switch_stack
    .irp saved, rbp, rbx, r12, r13, r14, r15
    push %\saved
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %\saved, 0
    .endr
    lea 1f(%rip), %rax
    push %rax
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %rax
    jmp *%rax
1:  .irp saved, r15, r14, r13, r12, rbx, rbp
    pop %\saved
    .endr
    ret
END switch_stack

    .section .note.GNU-stack, "", @progbits
