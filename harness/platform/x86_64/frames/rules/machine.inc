/* The registers and instructions from which harness/platform/rules makes its frames, for x86-64.
 * frames.inc there says what each macro does. */

NUMBER R_, 0, rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8, r9, r10, r11, r12, r13, r14, r15, rip
NUMBER R_, 23, xmm6
ROLES sp=rsp, ra=rip, base=rbx, second=r12, scratch=rax, spare=r11

#define CALLS_PRESERVE rbx, rbp, r12, r13, r14, r15
#define CALLS_CLOBBER rax, rdx, rcx, rsi, rdi, r8, r9, r10, r11
#define RULE_FOR(role) role##_rbx
#define SAVED_STACK_POINTER saved_rsp

.set .Lusual_code_factor, 1
.set .Lother_code_factor, 4

.macro INITIAL_RULES
    .byte .LCFA_def_cfa, .LR_rsp, 8, .LCFA_offset + .LR_return, -8 / .Ldata_factor
.endm

/* Assembles "before %REGISTER after", where the register may be named by its role. */
.macro WITH register, before, after
    .irp each, rsp, CALLS_PRESERVE, CALLS_CLOBBER
        .if .LR_\each == .LR_\register
            \before %\each \after
        .endif
    .endr
.endm

.macro STORE register, slot
    WITH \register, mov, ", \slot(%rsp)"
.endm

.macro LOAD register, slot
    WITH \register, "mov \slot(%rsp),"
.endm

.macro POINT register, slot
    WITH \register, "lea \slot(%rsp),"
.endm

.macro COPY to, from
    .irp source, rsp, CALLS_PRESERVE
        .if .LR_\source == .LR_\from
            WITH \to, "mov %\source,"
        .endif
    .endr
.endm

.macro LOWER register, bytes
    WITH \register, "sub $\bytes,"
.endm

.macro RAISE register, bytes
    WITH \register, "add $\bytes,"
.endm

.macro STORE_NUMBER number, slot
    movq $\number, \slot(%rsp)
.endm

.macro LOWER_SLOT slot, bytes
    subq $\bytes, \slot(%rsp)
.endm

.macro SAVE_VECTOR
    movups %xmm6, (%rsp)
    ROW offset, xmm6, 4
.endm

.macro PAD_WITH_NOPS bytes
    .balign \bytes, 0x90
.endm

.macro PAD_WITH_TRAPS bytes
    .balign \bytes, 0xcc
.endm

.macro JUMP_OVER instructions
    .byte 0xe9 /* jmp */
    .long \instructions
    .skip \instructions, 0xcc
.endm

.macro ILLEGAL
    ud2
.endm

.macro ENTER_FRAME bytes
    sub $\bytes - 8, %rsp
    ROW def_cfa_offset, , \bytes
.endm

.macro LEAVE_FRAME bytes
    add $\bytes - 8, %rsp
    ROW def_cfa_offset, , 8
    ret
.endm

.macro CALL_LABEL label
    call \label
.endm

.macro CALL_PREPARE inner_return
    mov %rsi, %rax
    mov %rsp, %rsi
    .ifnb \inner_return
        lea \inner_return(%rip), %rdx
    .else
        xor %edx, %edx
    .endif
    call *%rax
.endm

.macro CALL_NEXT trail
    mov \trail(%rsp), %rdi
    call *\trail + 8(%rsp)
.endm

/* A restore goes back to the CIE's rule, which for most registers is none. */
.macro RESTORE_RETURN
    MOVE_RETURN 104, 24, offset, ra, 11
    MOVE_RETURN 24, 104, restore, ra
    PROBE 0
.endm
.set .Lrestore_return_at_call, 1
