/* From a failure in a script to a generated stack that shows the same. */
#ifndef FRAMECHECK_SCRIPT_REBUILD_H
#define FRAMECHECK_SCRIPT_REBUILD_H

#include "subjects/subject.h"
#include "supervisor/probe/check_settings.h"

/* Returns the findings for a script's failures, whose `kinds` are those that the stack may hold.
 * Each is shrunk if it can be rebuilt from those kinds, and keeps the script's place as its site.
 */
fc_findings rebuild_failures(const subject *which, const fc_findings *failures,
                             const check_settings *given);

#endif
