/* A baseline is a sparse file in memory with one cell for each case of a batch. A gate's base fills
 * it in and its head reads it, which is how the two are compared case by case. */
#ifndef FRAMECHECK_PROTOCOL_BASELINE_H
#define FRAMECHECK_PROTOCOL_BASELINE_H

#include "core/judge/driver.h"
#include "protocol/failure.h"

/* What a subject did on one case. All zeroes means that it was not asked. */
typedef struct {
    bool ran, limited;
    fc_fault_set faults; /* That no trait excuses. */
    fc_extent extent;
} baseline_cell;

/* Adds an outcome to what is known of its case. */
void baseline_note(baseline_cell *cell, const fc_outcome *outcome);

failure_base baseline_verdict(const baseline_cell *base);
bool baseline_survived(const baseline_cell *base);

/* Tells whether an answer has lost frames that it had right before. */
bool baseline_has_grown(fc_frame_counts before, fc_frame_counts now);
/* The one comparison of head with base. Says what a fault of head's means beside the base's cell,
 * which outside a gate is all zeroes. No trait excuses the loss of what base found, and no fault is
 * shared once it has grown. */
failure_status baseline_status(const baseline_cell *base, const fc_outcome *outcome);

typedef enum { BASELINE_NONE, BASELINE_WRITE, BASELINE_READ } baseline_mode;

/* Returns how many cells a baseline has, which depends on the limits that `ulimit` sets. */
size_t baseline_cell_count(void);

/* Returns a descriptor. */
int baseline_create(void);
baseline_cell *baseline_map(int baseline);
void baseline_unmap(baseline_cell *cells);

#endif
