/* One stop of the program, while it is being judged, and the records that come of it. */
#ifndef FRAMECHECK_AGENT_STOP_H
#define FRAMECHECK_AGENT_STOP_H

#include "protocol/program_log.h"

typedef struct {
    audited_stack stack;
    size_t checked; /* The entry that the stop is for: 0, or 1 after a call. */
    audit_result tables;
} judged_stop;

logged_place stop_place(const judged_stop *self, size_t entry);

/* Counts a fault once more if an entry has a record that differs only in its details. */
bool stop_repeats(const judged_stop *self, size_t entry, const logged_record *fault);
/* Gives the fault to an entry, unless --module leaves that out. If it is one that a switch of
 * stacks would explain, it depends on how that entry's function ends. */
void stop_record(const judged_stop *self, size_t entry, logged_record *fault);

/* Keeps the part of the truth, and of an answer unless that is null, around an index. */
void stop_keep_listings(const judged_stop *self, const uint64_t *expected, size_t expected_length,
                        const uint64_t *actual, size_t actual_length, size_t around,
                        logged_record *fault);

/* Settles the records that depended on how a frame would end. */
void stop_frame_ended(const tracer_frame *frame, tracer_ending how, const ucontext_t *at);

#endif
