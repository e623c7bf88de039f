#include "methods/step/step_log.h"
#include "framecheck/figures.h"
#include "methods/step/unwind_tables.h"
#include "stacks/native/addresses.h"
#include "support/keep.h"
#include "support/text.h"

static const char *const route_names[ROUTES] = {"from the context", "from the handler"};

static const char *const details[ROUTES] = {
    "Through framecheck_capture_at, with the thread stopped at entry 0.",
    "From the handler of a signal that arrived at the entry shown with an offset."};

/* `code` is an address in the function whose frame it is. */
static native_entry entry_for(const shadow_frame *frame, uint64_t code, table_memo *tables) {
    if (frame->origin == SHADOW_OUTSIDE)
        return (native_entry){.gap = MOST_HANDLER_FRAMES + SPARE_ENTRIES};
    if (frame->origin == SHADOW_INTERRUPTED)
        return (native_entry){frame->address, .flags = INTERRUPTED_BY_SIGNAL};
    native_entry entry = {frame->address,
                          .flags = (frame->set_frame_pointer ? 0 : NATIVE_NO_FRAME_POINTER) |
                                   (has_unwind_table(tables, code) ? 0 : NATIVE_NO_UNWIND_TABLE)};
    if (frame->caller->origin == SHADOW_INTERRUPTED) { /* The signal trampoline. */
        entry.gap = 1;
        entry.flags |= NATIVE_OPTIONAL;
    }
    return entry;
}

static native_truth truth_at(const logged_step *step, capture_route route, table_memo *tables,
                             entry_list *entries) {
    entries->count = 0;
    if (route == FROM_HANDLER) {
        PUSH(*entries, (native_entry){.gap = MOST_HANDLER_FRAMES});
        PUSH(*entries, (native_entry){step->trampoline, .gap = 1, .flags = NATIVE_OPTIONAL});
    }
    PUSH(*entries, (native_entry){step->pc, .flags = route == FROM_HANDLER ? INTERRUPTED_BY_SIGNAL
                                                                           : NATIVE_INTERRUPTED});
    uint64_t code = step->pc;
    for (const shadow_frame *frame = step->top;; frame = frame->caller) {
        PUSH(*entries, entry_for(frame, code, tables));
        if (frame->origin == SHADOW_OUTSIDE)
            return (native_truth){entries->items, entries->count};
        code = frame->address - (frame->origin == SHADOW_CALLED);
    }
}

static void count_wrong_at(answer_sheet *sheet, const char *about, fc_fault fault, uint64_t entry) {
    fc_place place = native_describe(entry);
    FC_EACH (figure, sheet->figures) {
        const fc_place *known = figure->where.items;
        if (known && figure->about == about && text_equal(figure->fault, fc_fault_name(fault)) &&
            known->offset == place.offset && text_equal(known->module, place.module) &&
            text_equal(known->name, place.name)) {
            figure->value++;
            return;
        }
    }
    fc_figure figure = {
        .name = FC_WRONG_AT, .about = about, .fault = fc_fault_name(fault), .value = 1};
    place.name = keep_string(place.name);
    KEEP_PUSH(figure.where, place);
    PUSH(sheet->figures, figure);
}

static bool holds(fc_trace trace, uint64_t entry) {
    for (ptrdiff_t i = 0; i < trace.count; i++)
        if (entry - trace.entries[i] <= 1) /* One less is a call site. */
            return true;
    return false;
}

/* The last entry that is right is in the function that the subject failed to unwind. But if it has
 * got past that one before, the interrupted instruction is what is new. */
static uint64_t blamed_entry(const answer_sheet *sheet, uint64_t pc, fc_trace answer,
                             fc_trace last_right) {
    fc_trace expected = {(ptrdiff_t)sheet->expected.count, sheet->expected.items};
    ptrdiff_t last = (ptrdiff_t)native_agreeing_entries(expected, answer) - 1;
    bool further_out = holds((fc_trace){last, expected.entries}, pc) && last + 1 < expected.count;
    last_right.count--; /* It got as far as that entry, and not past it. */
    return further_out && !holds(last_right, expected.entries[last]) ? expected.entries[last]
                                                                     : pc | NATIVE_INSTRUCTION_MARK;
}

static void judge_route(answer_sheet *sheet, const logged_step *steps, size_t count,
                        capture_route route) {
    entry_list entries = {0};
    table_memo tables = {0};
    fc_trace last_right = {0};
    for (const logged_step *step = steps; step < steps + count; step++) {
        const capture_pair *answers = &step->answers[route];
        if (!answers->whole.entries || step->top->switched_stacks)
            continue;
        judgement verdict =
            sheet_judge(sheet, truth_at(step, route, &tables, &entries), answers, details[route]);
        if (!verdict.fault)
            last_right = answers->whole;
        else if (!verdict.limit)
            count_wrong_at(sheet, route_names[route], verdict.fault,
                           answers->overran
                               ? step->pc | NATIVE_INSTRUCTION_MARK
                               : blamed_entry(sheet, step->pc, answers->whole, last_right));
    }
    free(entries.items);
    sheet_add_score(sheet, route_names[route]);
}

void judge_steps(answer_sheet *sheet, const logged_step *steps, size_t count) {
    for (capture_route route = 0; route < ROUTES; route++)
        judge_route(sheet, steps, count, route);
}
