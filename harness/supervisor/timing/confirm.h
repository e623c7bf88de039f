/* Turning a fault that was met while timing into a finding like any other. */
#ifndef FRAMECHECK_TIMING_CONFIRM_H
#define FRAMECHECK_TIMING_CONFIRM_H

#include "supervisor/settings/known_file.h"
#include "supervisor/timing/preflight.h"

/* Makes as many calls as the preflight did, in a fresh process. Returns the number, from 1, of the
 * first that shows its fault, or 0 if none does. */
size_t confirm_first_call(const subject *which, fc_call call, const preflight *found);

/* Has the checker make that many calls. Its findings are added to the results, and counted in the
 * subject's check. Returns whether there were any. `known` may be null. */
bool confirm_add_finding(const subject *which, fc_call call, size_t calls, known_list *known,
                         fc_results *results);

#endif
