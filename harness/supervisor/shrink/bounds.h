/* How narrow a fault is: whether it needs one skip, one count or the first call. A list of known
 * faults notes that, so that the entry excuses neither another fault with the same name nor this
 * one once it has spread. */
#ifndef FRAMECHECK_SHRINK_BOUNDS_H
#define FRAMECHECK_SHRINK_BOUNDS_H

#include "supervisor/shrink/suspect.h"

/* Sets the finding's bounds from the shrunk suspect. */
void bounds_find(suspect *shrunk, fc_finding *finding);

/* Some faults spoil only the frames at an end of every backtrace, such as main. Any other fault of
 * that name would shrink to such a one, and be lost. Returns how many frames from an end the fault
 * reaches, or 0 if it is not of that sort. */
size_t bounds_end_zone(const suspect *shrunk);
/* Tells whether a shape, with plain frames around it, has a wrong frame outside that zone. If
 * `padded` is not null, it gets that case, and the fault must keep its name there. The caller frees
 * the case's shape. */
bool bounds_shows_beyond(const suspect *self, const fc_shape *shape, size_t zone,
                         candidate *padded);

/* Tells whether a failure lies within a finding's bounds. */
bool bounds_admit(const fc_finding *finding, const failure *seen, fc_query query);
/* Keeps a suspect that lies outside them from shrinking into them. */
void bounds_avoid(const fc_finding *finding, suspect *other);

#endif
