/* Turning a fault that was met while timing into a finding like any other. */
#ifndef FRAMECHECK_TIMING_CONFIRM_H
#define FRAMECHECK_TIMING_CONFIRM_H

#include "supervisor/timing/preflight.h"

/* The number, from 1, of the first of as many calls as the preflight made that shows its fault in a
 * fresh process; 0 if none does. */
size_t confirm_first_call(const subject *which, fc_call call, const preflight *found);

/* Has the checker make that many calls. Adds its findings, and counts them in the subject's check.
 */
void confirm_add_finding(const subject *which, fc_call call, size_t calls, fc_results *results);

#endif
