/* The builds of a family whose stacks are compiled, and what is asked of each. None of it depends
 * on the seed, so that a second check finds all its programs in the cache. */
#ifndef FRAMECHECK_GENERATE_BUILDS_H
#define FRAMECHECK_GENERATE_BUILDS_H

#include "core/generate/plan_parts.h"

/* Fills in plan->builds, each a set as in choices.h, with no defaults in it. The first is empty. */
void builds_choose(check_plan *plan);

/* Makes the stack of a trial of SECTION_BUILDS, with its choices unless those are pinned. */
void builds_stack(const check_plan *of, size_t number, fc_shape *shape);

/* Adds the whole backtrace, and a window for each return address. */
void builds_windows(const fc_vocabulary *vocabulary, const fc_shape *shape, query_list *windows);

#endif
