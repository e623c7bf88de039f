/* Re-entry while a table of call sites grows, which frees the table under the outer capture. */
#ifndef FRAMECHECK_REENTRY_GROWTH_H
#define FRAMECHECK_REENTRY_GROWTH_H

#include "methods/reentry/interruption.h"

/* Interrupts a warm capture once, with a capture through 10,000 new call sites, and judges the
 * first. It does so at a dozen evenly spread instructions, unless the subject is too slow for that
 * many. */
bool growth_interrupt(query_score *score, entry_point entry, fc_problem *problem);

#endif
