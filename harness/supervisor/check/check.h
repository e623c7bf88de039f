/* Checking subjects against the truth. The settings choose a collector, and whatever that sees
 * takes the one path in findings/findings.h. Bad settings end the program before anything runs. */
#ifndef FRAMECHECK_CHECK_CHECK_H
#define FRAMECHECK_CHECK_CHECK_H

#include "subjects/subject.h"
#include "supervisor/settings/check_settings.h"

/* Adds a check for each prepared subject. With a program and no subject, its tables are checked. */
void check_subjects(const subject_list *subjects, const check_settings *settings,
                    fc_results *results);

/* Runs both on the same cases and adds head's check. A fault that base shows on the same case is
 * a shared finding. */
void check_against(const subject *base, const subject *head, const check_settings *settings,
                   fc_results *results);

#endif
