/* Checking subjects, or unwind tables, in a user's own program. Bad input ends this one. */
#ifndef FRAMECHECK_PROGRAM_PROGRAM_H
#define FRAMECHECK_PROGRAM_PROGRAM_H

#include "supervisor/collect/program/run.h"

/* Runs the program once for each subject, or once for its tables if there is none. */
void program_check(const subject_list *subjects, const program_settings *settings,
                   fc_results *results);

/* Runs it once with each, and finds where HEAD is wrong and BASE was right. */
void program_gate(const subject *base, const subject *head, const program_settings *settings,
                  fc_results *results);

#endif
