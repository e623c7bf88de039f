/* The shallow stacks for a subject that is slow to ask. Each batch has one pack, a stack of many
 * different links. One wrong frame can hide the others, so the pack is followed by its halves, and
 * each of those by its own, down to single links. They are left out where the whole was right. */
#ifndef FRAMECHECK_GENERATE_PACKS_H
#define FRAMECHECK_GENERATE_PACKS_H

#include "core/generate/plan_parts.h"

/* Puts the plan's variants in order, and returns where each pack of them ends, in kept memory. */
index_list packs_deal(check_plan *plan);

/* A pack of n links takes 2n - 1 trials. */
static inline size_t packs_trials_for(size_t links) {
    return 2 * links - 1;
}

/* Returns the links of a trial of SECTION_PACKS, which are among the plan's variants. */
fc_shape packs_links(const check_plan *of, const batch *part, size_t trial_index);

/* Returns how many of the trials that follow one, in any section, are parts of it. */
size_t packs_parts_after(const check_plan *of, const batch *part, size_t trial_index);

#endif
