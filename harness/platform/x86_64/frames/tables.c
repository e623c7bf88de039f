/* The table of the frames that are written for x86-64, and what finds each kind's copies. */
#include "fixtures/native/machine.h"
#include "jit.h"
#include "registered.h"

enum { SITE_BYTES = 32 }; /* As in sites.S. */

/* The other files of this folder define these. */
extern native_frame *const expression_frames[], *const in_register_frames[];
extern native_frame *const other_base_frames[], *const after_call_frames[];
extern native_frame *const rbp_number_frames[], *const rbp_pointer_frames[];
extern native_frame *const no_table_frames[], *const bare_frames[];
native_frame many_sites, replaced_frame;
native_frame trap_at_entry, trap_with_scratch_base, first_instruction_traps;
void with_saved_stack_pointer(native_trail *trail, machine_spoiler *spoil);

static native_copies load_odd_rules(fc_link link, fc_problem *problem) {
    (void)problem;
    return link.attributes & NATIVE_IN_REGISTER  ? in_register_frames
           : link.attributes & NATIVE_OTHER_BASE ? other_base_frames
           : link.attributes & NATIVE_AFTER_CALL ? after_call_frames
                                                 : expression_frames;
}

static native_copies load_rbp_data(fc_link link, fc_problem *problem) {
    (void)problem;
    return link.attributes & NATIVE_UNREADABLE ? rbp_pointer_frames : rbp_number_frames;
}

/* Filled on first use: as a constant, the table would be relocated at the start of every worker. */
static native_copies load_sites(fc_link link, fc_problem *problem) {
    static native_frame *frames[MACHINE_SITES];
    (void)link, (void)problem;
    if (!frames[MACHINE_SITES - 1])
        for (size_t i = 0; i < MACHINE_SITES; i++)
            frames[i] = (native_frame *)((uintptr_t)many_sites + i * SITE_BYTES);
    return frames;
}

static native_copies load_no_table(fc_link link, fc_problem *problem) {
    (void)link, (void)problem;
    return no_table_frames;
}

static native_copies load_bare(fc_link link, fc_problem *problem) {
    (void)link, (void)problem;
    return bare_frames;
}

static native_copies load_replaced(fc_link link, fc_problem *problem) {
    static native_frame *const frames[] = {replaced_frame};
    (void)link, (void)problem;
    return frames;
}

const machine_frame_table machine_frames = {
    .sites = load_sites,
    .odd_rules = load_odd_rules,
    .rbp_data = load_rbp_data,
    .no_table = load_no_table,
    .jit = jit_frames,
    .bare = load_bare,
    .replaced = load_replaced,
    .registered = registered_frames,
    .with_saved_stack_pointer = with_saved_stack_pointer,
    .trap_at_entry = trap_at_entry,
    .trap_with_scratch_base = trap_with_scratch_base,
};

const char *machine_name_of(uint64_t address) {
    if (jit_holds(address))
        return "generated_code";
    /* Symbols are looked up one byte lower, which here is another function. */
    return address == (uintptr_t)first_instruction_traps ? "first_instruction_traps" : NULL;
}
