/* Turning a fault that was met while timing into a finding like any other. */
#ifndef FRAMECHECK_TIMING_CONFIRM_H
#define FRAMECHECK_TIMING_CONFIRM_H

#include "supervisor/probe/probe.h"
#include "supervisor/settings/known_file.h"
#include "supervisor/timing/preflight.h"

/* Returns a probe that makes as many calls as the preflight did, and looks for its fault. */
probe_request confirm_request(const subject *which, fc_call call, const preflight *found);

/* Has the checker make `calls` calls. Its findings are added to the results, and counted in the
 * subject's check. Returns whether there were any. `known` may be null. */
bool confirm_add_finding(const subject *which, fc_call call, size_t calls, known_list *known,
                         fc_results *results);

#endif
