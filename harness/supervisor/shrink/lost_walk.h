/* What an unwinder reports once it is lost depends on the other frames and on stale memory, and so
 * does the fault's name. These take a failure back to the case that loses the walk, under the name
 * that it has there, so that one bug is one finding whatever the seed.
 *
 * None leads to a fault of plain frames: that shows on every stack, and would hide all others.
 */
#ifndef FRAMECHECK_SHRINK_LOST_WALK_H
#define FRAMECHECK_SHRINK_LOST_WALK_H

#include "supervisor/shrink/suspect.h"

/* For a shrunk case. True if the walk is lost at the same step with plain frames in place of some
 * others or without those at one end, or no later with no window; the suspect is then that case. */
bool lost_walk_drop_bystanders(suspect *self);

/* For a shrunk case. A walk that passes over frames can meet one address several times in a row.
 * True if it is lost there, and also on as many frames of true recursion; the suspect is then that
 * case. */
bool lost_walk_take_for_recursion(suspect *self);

/* For a case that does not show its fault in a fresh process. True if the walk is lost there all
 * the same; the suspect then has that fault. */
bool lost_walk_forget_history(suspect *self);

#endif
