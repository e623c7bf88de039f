/* How narrow a fault is: whether it needs one skip, one count or the first call. A list of known
 * faults notes that, so that the entry excuses neither another fault with the same name nor this
 * one once it has spread. */
#ifndef FRAMECHECK_SHRINK_BOUNDS_H
#define FRAMECHECK_SHRINK_BOUNDS_H

#include "supervisor/shrink/suspect.h"

/* Sets the finding's `only_at_skip`, `only_at_count` and `when`, from the shrunk suspect. */
void bounds_find(suspect *shrunk, fc_finding *finding);

/* Tells whether nothing in their bounds sets two findings apart. */
bool bounds_agree(const fc_finding *a, const fc_finding *b);
/* Tells whether a failure lies within a finding's bounds. */
bool bounds_admit(const fc_finding *finding, const failure *seen, fc_query query);
/* Keeps a suspect that lies outside them from shrinking into them. */
void bounds_avoid(const fc_finding *finding, suspect *other);

#endif
