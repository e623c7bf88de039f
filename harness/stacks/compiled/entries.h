/* From true frames and a subject's frames to the judge's entries, in which spelling has no part. */
#ifndef FRAMECHECK_COMPILED_ENTRIES_H
#define FRAMECHECK_COMPILED_ENTRIES_H

#include "core/judge/symbolised.h"
#include "stacks/compiled/stack.h"

/* A subject's frames for one address. */
typedef struct {
    const read_frame *items;
    size_t count;
} frame_slice;

/* What is needed to judge one query. All zeroes is empty. */
typedef struct {
    trace_buffer expected, actual;
    FC_LIST(symbolised_address) addresses;
} entry_sheet;

/* Adds the truth of an address, and the answer. Where they differ, it reads the debugging
 * information to place the blame, and returns false if that cannot be done. */
bool entries_add_address(entry_sheet *to, compiled_stack *stack, size_t address, frame_slice answer,
                         fc_problem *problem);
/* Has the judge report what is wrong in the sheet. The last two are as in symbolised_answer. */
judge_verdict entries_report_faults(const entry_sheet *self, judge *judging, size_t index,
                                    size_t skip, bool ends_there);
void entries_free(entry_sheet *self);

/* Tells whether a frame has the true one's name, and whether it has its file and one of its lines.
 */
bool entries_name_fits(const read_frame *frame, const true_frame *truth);
bool entries_location_fits(const read_frame *frame, const true_frame *truth);

/* Returns a frame's entry as it was spelled. */
uint64_t entries_as_spelled(const read_frame *frame);
/* The same for every frame, on the heap. */
trace_buffer entries_all_as_spelled(const reading *of);
/* Files within `folder` are named relative to it. */
fc_place entries_describe(uint64_t entry, const char *folder);

#endif
