/* The code that every rule's frame has. Each rule is built twice: it calls the next frame, or it is
 * interrupted by a trap whose handler does. The table is right at every instruction.
 *
 * A frame keeps no frame pointer, so nothing but its rule leads out of it. It is filled with zeroes,
 * so a reader that comes up short finds the end of the stack. From the stack pointer, once it is set up:
 *
 *       0  the trail       16  a saved register     104  the return address
 *       8  the next frame  24  spare                112  the frame's address (CFA)
 *
 * A rule's body then grows the frame by 32 bytes, which makes the earlier row wrong.
 *
 * Each architecture's machine.inc gives the instructions. A slot is a distance from the stack pointer.
 *
 *   STORE, LOAD, POINT            a register to a slot, from it, or to its address
 *   COPY, LOWER, RAISE            one register from another, or by so many bytes
 *   STORE_NUMBER, LOWER_SLOT      change a slot
 *   SAVE_VECTOR                   stores a vector register in slot 0, with its row
 *   ENTER_FRAME, LEAVE_FRAME      a frame of so many bytes, the last eight its return address, with rows
 *   CALL_LABEL, CALL_PREPARE      a call within the library, or of the second argument
 *   CALL_NEXT                     a call of the next frame, given the trail's slot
 *   ILLEGAL, JUMP_OVER            a trap, or a jump over so many of the shortest instructions
 *   PAD_WITH_NOPS, PAD_WITH_TRAPS
 *   INITIAL_RULES, RESTORE_RETURN the instructions of a CIE, and a body that goes back to them */
#include "tables.inc"

.section .data.rel.ro, "aw"
.balign 8
.Lpersonality:
    .quad 0
.globl rules
rules:
.text

.macro GROW bytes=32
    PAD_WITH_NOPS .Lcode_factor
    LOWER stack, \bytes
.endm

.macro SHRINK bytes=32
    PAD_WITH_NOPS .Lcode_factor
    RAISE stack, \bytes
    ROW def_cfa, stack, 112
.endm

/* Where the backtrace is taken. `trail` is that one's slot. No row begins next to the trap,
 * as that is a rule of its own. */
.macro PROBE trail=32
    .if .Lis_interrupted
        nop
        ILLEGAL
    .else
        CALL_NEXT \trail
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
    ENTER_FRAME 112
    .ifnb \inner
        CALL_PREPARE 61f
    .else
        CALL_PREPARE
    .endif
    \body
    LEAVE_FRAME 112
    END_FUNCTION \name
    .ifnb \inner
        .ifnb \common
            COMMON \common
        .endif
        FUNCTION \name\()_inner
60:     ENTER_FRAME 32
        \inner
        LEAVE_FRAME 32
        END_FUNCTION \name\()_inner
    .endif
    .ifnb \common
        COMMON
    .endif
.endm

/* Builds a rule, and lists it as a machine_rule and as a line of .names. `like` is a simpler rule that
 * it needs, `at_call` is 0 if no call could preserve its state, and `common` is for the CIE of its
 * innermost function. */
.macro BUILD name, body, inner, like, at_call=1, common
    .set .Lis_interrupted, 0
    .if \at_call
        FRAME rule_\name, "\body", "\inner", "\common"
    .endif
    .set .Lis_interrupted, 1
    FRAME rule_\name\()_interrupted, "\body", "\inner", "\common"
    .pushsection .names
    .ascii "\name \like\n"
    .popsection
    .pushsection .data.rel.ro, "aw"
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
