/* Shared by the assembly frames. A frame takes the trail in x0; see trail.h. */

/* As in truth.h. */
#define NO_FRAME_POINTER 1
#define NO_UNWIND_TABLE 2
#define PASSED_OVER 16

.section .note.GNU-stack, "", %progbits
.text

.macro BEGIN name
    .p2align 2
    .type \name, %function
\name:
.endm

.macro EXPORTED name
    .globl \name
    .hidden \name
    BEGIN \name
.endm

.macro END name
    .size \name, . - \name
.endm

/* A frame of 48 bytes: the frame record, the trail at 16, and three spare words. */
.macro PUSH_FRAME_RECORD
    stp x29, x30, [sp, -48]!
    .cfi_def_cfa_offset 48
    .cfi_offset x29, -48
    .cfi_offset x30, -40
    mov x29, sp
    str x0, [sp, 16]
.endm

.macro POP_AND_RETURN
    ldp x29, x30, [sp], 48
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    ret
.endm

/* Records the return address, which is still in x30, and calls the next frame. The trail must also
 * be at sp + 16. */
.macro DESCEND flags
    mov x1, x30
    mov w2, \flags
    ldr x9, [x0]
    blr x9
    mov x9, x0
    ldr x0, [sp, 16]
    blr x9
.endm

/* Records the address in x1. The trail must be at sp + 16. */
.macro RECORD flags
    ldr x0, [sp, 16]
    mov w2, \flags
    bl native_record
.endm

/* Four functions, name_0 to name_3, from the macro `body`, and the table name_frames. */
.macro COPIES name, body
    .irp copy, 0, 1, 2, 3
        .p2align 4
        BEGIN \name\()_\copy
        \body
        END \name\()_\copy
    .endr
    .pushsection .data.rel.ro, "aw"
    .p2align 3
    .globl \name\()_frames
    .hidden \name\()_frames
\name\()_frames:
    .quad \name\()_0, \name\()_1, \name\()_2, \name\()_3
    .popsection
.endm
