/* Keeping the group numbers of findings true when lists of them are put together. A finding whose
 * number is 0 is a group of its own, and keeps that number until it is joined to another. */
#ifndef FRAMECHECK_RESULTS_GROUPS_H
#define FRAMECHECK_RESULTS_GROUPS_H

#include "framecheck/results.h"

/* Numbers the groups from 1 in the order of their first findings, and returns how many that is. */
size_t groups_renumber(fc_findings *findings);
/* Adds copies of the findings to a kept list. None shares a group with one that was there. */
void groups_append(fc_findings *to, const fc_findings *from);
/* Puts `kept`, which is about to stand for `dropped`, and the groups of both into one group. Both
 * are among `findings`. */
void groups_join(fc_findings *findings, fc_finding *kept, const fc_finding *dropped);

#endif
