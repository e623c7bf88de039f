/* The regression gate: is head wrong where base was right, or slower? */
#ifndef FRAMECHECK_GATE_H
#define FRAMECHECK_GATE_H

#include "supervisor/check/check.h"
#include "supervisor/settings/gate_settings.h"

/* Checks head against base, then compares their costs. Both must be prepared. Subjects of two
 * families, or cases that do not fit their family, end the program before anything runs. Known
 * faults are applied afterwards. */
void gate_subjects(const subject *base, const subject *head, const check_settings *checking,
                   const gate_settings *settings, fc_results *results);

#endif
