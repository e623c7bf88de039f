/* The plan of a check: which stacks are built, and which queries are asked of each.
 *
 * A plan is a pure function of a vocabulary and some settings, and any trial can be made from its
 * number alone. So a worker generates its own cases at full speed, and the supervisor can still
 * name the one that it died on. */
#ifndef FRAMECHECK_GENERATE_PLAN_H
#define FRAMECHECK_GENERATE_PLAN_H

#include "core/generate/plan_parts.h"

/* Returns the leading side's effort, within the depths and numbers that the other side can take. */
fc_effort plan_effort_for_both(const fc_effort *leading, const fc_effort *other);

/* The plan lives in kept memory. */
bool plan_make(const fc_vocabulary *vocabulary, const plan_settings *settings, check_plan *made,
               fc_problem *problem);

/* Tells whether the point of a batch is how many calls one process makes. */
static inline bool plan_builds_history(const batch *part) {
    return part->section == SECTION_LONG_LIFE;
}

/* The part of a budget of stacks or windows that a level gets: the deepest ones get less. */
size_t plan_share_at(const fc_effort *effort, size_t depth, size_t full, size_t least);
/* How many depths a level tries about each round number: it alone, or its neighbours too. */
size_t plan_round_sides(const fc_effort *effort, size_t depth);

#endif
