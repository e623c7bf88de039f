/* A series of backtraces, each kept as its difference from the last. From one instruction to the
 * next only a few entries change, so a deep stack costs no more room than a shallow one. Nothing
 * here allocates. */
#ifndef FRAMECHECK_STEP_PACKED_TRACES_H
#define FRAMECHECK_STEP_PACKED_TRACES_H

#include "core/judge/trace.h"

enum { PACKED_HEADER_WORDS = 3 };

/* The caller provides room for the longest, and sets `length` to 0 before a pass. */
typedef struct {
    uint64_t *last, *spare;
    size_t length;
} trace_series;

/* Writes at most PACKED_HEADER_WORDS more words than the trace has to `*room`, which moves on. The
 * result has the same count, and entries that only packed_unpack can read. */
fc_trace packed_pack(trace_series *series, fc_trace trace, uint64_t **room);

/* Must be given the results in their order. What it returns lasts until the next call but one. */
fc_trace packed_unpack(trace_series *series, fc_trace packed);

#endif
