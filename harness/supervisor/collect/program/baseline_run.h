/* Holding HEAD's run of a program against BASE's, place by place. */
#ifndef FRAMECHECK_PROGRAM_BASELINE_RUN_H
#define FRAMECHECK_PROGRAM_BASELINE_RUN_H

#include "supervisor/collect/program/findings.h"

/* Recasts HEAD's faults, and says in the results what could not be compared. */
void baseline_run_compare(const program_run *base, const program_run *head, cast_list *records,
                          fc_results *results);

#endif
