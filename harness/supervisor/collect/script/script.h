/* Checking a runtime in a user's own script or test suite. */
#ifndef FRAMECHECK_SCRIPT_SCRIPT_H
#define FRAMECHECK_SCRIPT_SCRIPT_H

#include "subjects/subject.h"
#include "supervisor/collect/program/run.h"
#include "supervisor/probe/check_settings.h"

/* Runs the runtime once, with the program's words as its arguments, and adds a check. Bad input
 * ends this program. */
void script_check(const subject *which, const program_settings *script,
                  const check_settings *settings, fc_results *results);

#endif
