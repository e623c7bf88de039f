/* How much of a program was checked, and what was left out. */
#ifndef FRAMECHECK_PROGRAM_COVERAGE_H
#define FRAMECHECK_PROGRAM_COVERAGE_H

#include "supervisor/collect/program/findings.h"

/* Fills in the check's counts and modules, and adds omissions and gaps to the results. */
void coverage_of_program(const program_run *run, const program_settings *settings,
                         const cast_list *records, fc_check *check, fc_results *results);

#endif
