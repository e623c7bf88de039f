/* Checking subjects against the truth: generate, run, shrink, group, and add to the results. */
#ifndef FRAMECHECK_CHECK_H
#define FRAMECHECK_CHECK_H

#include "subjects/subject.h"
#include "supervisor/probe/check_settings.h"

/* False if check_subjects would refuse these settings for this subject. */
bool check_settings_suit(const subject *which, const check_settings *settings, fc_problem *problem);

/* Adds a check, with its findings and limits, for each prepared subject. Bad settings end the
 * program before anything runs. Known faults are applied afterwards; see known/known.h. */
void check_subjects(const subject_list *subjects, const check_settings *settings,
                    fc_results *results);

/* Runs both on the same cases and adds head's check. A fault that base shows on the same case is
 * a shared finding; any other is shrunk to a case on which base does not show it. APIs and kinds of
 * frame that only head has are held against the truth alone. */
void check_against(const subject *base, const subject *head, const check_settings *settings,
                   fc_results *results);

#endif
