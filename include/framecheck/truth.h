/* What a stack source knows of the stack that it built: the frames that it made itself, and gaps
 * where frames of others may stand. */
#ifndef FRAMECHECK_TRUTH_H
#define FRAMECHECK_TRUTH_H

#include "framecheck/basics.h"

enum {
    /* This entry cannot be found by following frame pointers, or by following unwind tables. */
    FC_NO_FRAME_POINTER = 1,
    FC_NO_UNWIND_TABLE = 2,
    /* It is the address of an interrupted instruction, and not a return address. */
    FC_INTERRUPTED = 4,
    /* It is a gap of one that matches `word` and nothing else, such as a signal trampoline. */
    FC_OPTIONAL = 8,
    /* Following frame pointers passes over this entry and finds the next. */
    FC_PASSED_OVER = 16,
    /* Only its line is known. So it looks like a foreign frame, and one entry of an answer may
     * stand both for it and for the next known frame. */
    FC_ANONYMOUS = 32,
    /* The unwind tables on the way to this entry are wrong, or one is missing that should be there.
     * That is no fault of a subject that reads them. */
    FC_WRONG_TABLE_BEFORE = 64,
    FC_MISSING_TABLE = 128,
    /* It is the last gap, and nothing at all is known of what stands there. */
    FC_UNSEEN = 256,
    /* Its whole label is known, such as Owner#name, and not only its name. */
    FC_LABELLED = 512,
    /* It is a gap of one that takes the next entry, whatever that is. */
    FC_ANY_WORD = 1024
};

/* A gap of this size matches any number of foreign frames, identical ones included. */
enum { FC_ANY_GAP = UINT16_MAX };

typedef struct {
    uint64_t word;
    uint16_t gap; /* The most foreign frames that may stand here; 0 for a known frame. */
    uint16_t flags;
    /* About how many bytes of a machine stack must be crossed to reach it from the entry before. It
     * is UINT32_MAX if that is on another stack, and 0 if it is not known. */
    uint32_t distance;
} fc_truth_entry;

/* The entries stand innermost first, and the last one is a gap. */
typedef struct {
    const fc_truth_entry *entries;
    size_t count;
} fc_truth;

typedef FC_LIST(fc_truth_entry) fc_truth_list;

static inline bool fc_truth_is_open(fc_truth truth) {
    return truth.count && truth.entries[truth.count - 1].flags & FC_UNSEEN;
}

#endif
