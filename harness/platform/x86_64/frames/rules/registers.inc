/* Every register in every role, and every way to say where a register is. */

#define CALLS_PRESERVE rbx, rbp, r12, r13, r14, r15
#define CALLS_CLOBBER rax, rdx, rcx, rsi, rdi, r8, r9, r10, r11

.macro SAVE register
    .irp kept, CALLS_PRESERVE
        .ifc \register, \kept
            mov %\register, 16(%rsp)
            ROW offset, \register, 12
        .endif
    .endr
.endm

.macro RELOAD register
    .irp kept, CALLS_PRESERVE
        .ifc \register, \kept
            mov 16(%rsp), %\register
            ROW restore, \register
        .endif
    .endr
.endm

.macro CALL_INNER
    call 60f
61: nop
.endm

/* The register is the frame's base, and points this far above rsp. */
.macro BASE register, work=PROBE, above=24
    SAVE \register
    lea \above(%rsp), %\register
    ROW def_cfa, \register, 112-\above
    GROW
    \work
    SHRINK
    RELOAD \register
.endm

.macro BASE_IN_EXPRESSION register
    SAVE \register
    lea 24(%rsp), %\register
    ROW def_cfa_expression
    EXPRESSION \register, 88
    GROW
    PROBE
    SHRINK
    RELOAD \register
.endm

.macro RETURN_IN register
    SAVE \register
    mov 104(%rsp), %\register
    ROW register, rip, .LR_\register
    movq $0, 104(%rsp)
    PROBE 0
    mov %\register, 104(%rsp)
    ROW offset, rip, 1
    RELOAD \register
.endm

/* The rest are inner frames, of 32 bytes. Each spoils the base of the outer one, such that a reader
 * which fails to bring it back finds zeroes there. */
.macro SPOIL register, slot=0
    sub $32, %\register
    PROBE 64
    mov \slot(%rsp), %\register
    ROW restore, \register
.endm

.macro KEEPS register, slot, row:vararg
    mov %\register, \slot(%rsp)
    ROW \row
    SPOIL \register, \slot
.endm

.irp r, CALLS_PRESERVE
    RULE base_\r, "BASE \r"
    RULE saved_\r, "BASE \r,CALL_INNER", "KEEPS \r,0,offset,\r,4", like=base_\r
    RULE return_in_\r, "RETURN_IN \r"
.endr
.irp r, CALLS_CLOBBER
    RULE base_\r, "BASE \r", at_call=0
    RULE preserved_\r, "BASE \r,CALL_INNER", "KEEPS \r,0,offset,\r,4"
    RULE return_in_\r, "RETURN_IN \r", at_call=0
.endr

.macro ON_RBX name, inner, as, like=base_rbx
    RULE \name, "BASE rbx,CALL_INNER", "\inner", like=\like, as=\as
.endm

ON_RBX offset_extended, "KEEPS rbx,0,offset_extended,rbx,4"
ON_RBX offset_extended_sf, "KEEPS rbx,40,offset_extended_sf,rbx,,-1"
ON_RBX GNU_negative_offset_extended, "KEEPS rbx,40,GNU_negative_offset_extended,rbx,1"
ON_RBX val_offset_sf, "KEEPS rbx,0,val_offset_sf,rbx,,-7"
RULE val_offset, "BASE rbx,CALL_INNER,-48", "KEEPS rbx,0,val_offset,rbx,2", like=base_rbx

.macro COMPUTES_RBX instruction, expression:vararg
    mov %rbx, (%rsp)
    ROW \instruction, rbx
    EXPRESSION \expression
    SPOIL rbx
.endm
/* Such an expression begins with the frame's address on its stack. */
.macro RBX_FROM_CFA
    mov %rbx, 16(%rsp)
    ROW expression, rbx
    EXPRESSION , , .LOP_lit+16, .LOP_minus
    SPOIL rbx, 16
.endm
ON_RBX expression, "COMPUTES_RBX expression,rsp,0"
ON_RBX val_expression, "COMPUTES_RBX val_expression,rsp,88"
ON_RBX expression_from_cfa, RBX_FROM_CFA, like=expression

.macro MOVES_RBX
    mov %r12, 8(%rsp)
    ROW offset, r12, 3
    mov %rbx, %r12
    ROW register, rbx, .LR_r12
    sub $32, %rbx
    PROBE 64
    mov %r12, %rbx
    ROW restore, rbx
    mov 8(%rsp), %r12
    ROW restore, r12
.endm
ON_RBX register, MOVES_RBX

/* It takes back a rule, and then spoils the slot. */
.macro FORGETS_RBX instruction
    mov %rbx, (%rsp)
    ROW offset, rbx, 4
    nop
    ROW \instruction, rbx
    subq $32, (%rsp)
    PROBE 64
.endm
.irp instruction, restore, restore_extended, same_value
    ON_RBX \instruction, "FORGETS_RBX \instruction"
.endr

.macro REMEMBERS_RBX
    mov %rbx, (%rsp)
    ROW offset, rbx, 4
    CFI remember_state
    nop
    ROW restore, rbx
    nop
    ROW restore_state
    SPOIL rbx
.endm
ON_RBX remember_state, REMEMBERS_RBX, like=saved_rbx

.macro GROWN_OUTER
    GROW
    ROW def_cfa_offset, , 144
    CALL_INNER
    SHRINK
.endm

.macro KEEPS_VECTOR
    movups %xmm6, (%rsp)
    ROW offset, xmm6, 4
    PROBE 64
.endm
RULE saved_vector, GROWN_OUTER, KEEPS_VECTOR

/* The frame's address is not the caller's rsp, as in setcontext. */
.macro KEEPS_RSP
    lea 32(%rsp), %rax
    mov %rax, (%rsp)
    mov 24(%rsp), %rax
    mov %rax, 8(%rsp)
    ROW def_cfa_offset, , 16
    CFI offset, rsp, 2
    PROBE 64
    ROW def_cfa_offset, , 32
    CFI restore, rsp
.endm
RULE saved_rsp, GROWN_OUTER, KEEPS_RSP, at_call=0

.macro MOVE_RETURN from, to, row:vararg
    mov \from(%rsp), %rax
    mov %rax, \to(%rsp)
    ROW \row
    movq $0, \from(%rsp)
.endm
.macro RETURN_ELSEWHERE
    MOVE_RETURN 104, 24, offset, rip, 11
    PROBE 0
    MOVE_RETURN 24, 104, offset, rip, 1
.endm
/* A restore goes back to the CIE's rule, which for most registers is none. */
.macro RESTORE_RETURN
    MOVE_RETURN 104, 24, offset, rip, 11
    MOVE_RETURN 24, 104, restore, rip
    PROBE 0
.endm
RULE return_elsewhere, RETURN_ELSEWHERE
RULE restore_return, RESTORE_RETURN
