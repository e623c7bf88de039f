/* Ways to make a stack. Each replaces the content of `shape`. */
#ifndef FRAMECHECK_GENERATE_STACKS_H
#define FRAMECHECK_GENERATE_STACKS_H

#include "core/generate/plan_parts.h"
#include "support/random.h"

enum { STACK_RECURSION = 1 }; /* The pattern that is true recursion between two plain frames. */
enum { STACK_REPEATS = 3 };   /* Of a recursive link in stack_around. */

/* Every combination of the settings' kinds with their attributes and numbers, in kept memory. */
fc_shape stacks_variants(const fc_vocabulary *vocabulary, const index_list *kinds);

/* The stacks in order of depth, from the empty one. */
void stack_numbered(const check_plan *of, size_t number, fc_shape *shape);
/* Puts the links between two plain frames. */
void stack_around(const check_plan *of, const fc_shape *links, fc_shape *shape);
void stack_random(const check_plan *of, random_source *random, size_t depth, fc_shape *shape);
/* A short random motif, repeated. Half of them are plain frames only. */
void stack_periodic(const check_plan *of, random_source *random, size_t depth, fc_shape *shape);
/* A run of each kind but the plainest, of each length, in each place among plain frames. */
size_t stacks_with_exact_runs(const check_plan *of);
void stack_exact_run(const check_plan *of, size_t number, fc_shape *shape);
/* Plain frames. Beyond the effort's `deepest`, all but the outermost few are true recursion. */
void stack_plain_or_recursive(const check_plan *of, size_t depth, fc_shape *shape);
/* Pattern n is the same at every depth, so that its cost at one foretells that at the next. */
void stack_pattern(const check_plan *of, size_t pattern, size_t depth, fc_shape *shape);

/* Turns into plain frames those beyond a kind's limit or the budget of memory. */
void stack_fit(const fc_vocabulary *vocabulary, bool may_be_damaged, fc_shape *shape);

#endif
