/* The code that every rule's frame has. Each rule is built twice: it calls the next frame, or it is
 * interrupted by a trap whose handler does. The table is right at every instruction.
 *
 * A frame keeps no frame pointer, so nothing but its rule leads out of it. It is filled with zeroes,
 * so a reader that comes up short finds the end of the stack. From rsp, once it is set up:
 *
 *       0  the trail       16  a saved register     104  the return address
 *       8  the next frame  24  spare                112  the frame's address (CFA)
 *
 * A rule's body then grows the frame by 32 bytes, which makes the earlier row wrong. */
#include "tables.inc"

.section .data.rel.ro, "aw"
.balign 8
.Lpersonality:
    .quad 0
.globl rules
rules:
.text

.macro GROW bytes=32
    .balign .Lcode_factor, 0x90
    sub $\bytes, %rsp
.endm

.macro SHRINK bytes=32
    .balign .Lcode_factor, 0x90
    add $\bytes, %rsp
    ROW def_cfa, rsp, 112
.endm

/* Where the backtrace is taken. `trail` is that slot's distance from rsp. No row begins next to the
 * trap, as that is a rule of its own. */
.macro PROBE trail=32
    .if .Lis_interrupted
        nop
        ud2
    .else
        mov \trail(%rsp), %rdi
        call *\trail + 8(%rsp)
    .endif
    nop
.endm

/* It is called with the trail, and with a `prepare` function of fixtures/native/rules.c. A body with
 * an inner frame calls 60f, and marks the return address as 61. */
.macro FRAME name, body, inner, common
    .ifnb \common
        .ifb \inner
            COMMON \common
        .endif
    .endif
    FUNCTION \name
    sub $104, %rsp
    ROW def_cfa_offset, , 112
    mov %rsi, %rax
    mov %rsp, %rsi
    .ifnb \inner
        lea 61f(%rip), %rdx
    .else
        xor %edx, %edx
    .endif
    call *%rax
    \body
    add $104, %rsp
    ROW def_cfa_offset, , 8
    ret
    END_FUNCTION \name
    .ifnb \inner
        .ifnb \common
            COMMON \common
        .endif
        FUNCTION \name\()_inner
60:     sub $24, %rsp
        ROW def_cfa_offset, , 32
        \inner
        add $24, %rsp
        ROW def_cfa_offset, , 8
        ret
        END_FUNCTION \name\()_inner
    .endif
    .ifnb \common
        COMMON
    .endif
.endm

.macro STRING text
    .pushsection .rodata
90: .asciz "\text"
    .popsection
    .quad 90b
.endm

/* Builds a rule, and lists it as a machine_rule. `like` is a simpler rule that it needs, `at_call` is
 * 0 if no call could preserve its state, and `common` is for the CIE of its innermost function. */
.macro BUILD name, body, inner, like, at_call=1, common
    .set .Lis_interrupted, 0
    .if \at_call
        FRAME rule_\name, "\body", "\inner", "\common"
    .endif
    .set .Lis_interrupted, 1
    FRAME rule_\name\()_interrupted, "\body", "\inner", "\common"
    .pushsection .data.rel.ro, "aw"
    STRING \name
    STRING \like
    .if \at_call
        .quad rule_\name
    .else
        .quad 0
    .endif
    .quad rule_\name\()_interrupted
    .popsection
.endm

/* The same, if the rule is of this library's sort. `as` is its name in the survey, if another. */
.macro RULE name, body, inner, like, as, at_call=1, common
    .set .Lis_real, 0
    .irp key, \name, \as
        .ifdef .Lsurveyed_\key
            .set .Lis_real, 1
        .endif
    .endr
    .if .Lis_real == IS_REAL
        BUILD \name, "\body", "\inner", \like, \at_call, "\common"
    .endif
.endm

.macro END_RULES
    .pushsection .data.rel.ro, "aw"
    .quad 0
    .popsection
    END_TABLES
.endm

/* The simplest body. `also` is one more instruction, which must change nothing. */
.macro ORDINARY also:vararg
    GROW
    ADVANCE
    .ifnb \also
        CFI \also
    .endif
    CFI def_cfa_offset, , 144
    PROBE
    SHRINK
.endm
