/* Who else is right or wrong on the case of a finding. This helps to place the blame, and never
 * changes a verdict. */
#ifndef FRAMECHECK_CHECK_PEERS_H
#define FRAMECHECK_CHECK_PEERS_H

#include "framecheck/results.h"
#include "subjects/subject.h"

/* Fills in `peers` for the findings that a report shows in full: the new ones, and with `known_too`
 * the rest. Those asked are the built-in peers of the family, and the run's `subjects` if they are
 * few. */
void peers_ask(const subject_list *subjects, bool known_too, fc_findings *findings);

#endif
