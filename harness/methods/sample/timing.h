/* Timing framecheck_capture_at on the context of a stopped thread. */
#ifndef FRAMECHECK_SAMPLE_TIMING_H
#define FRAMECHECK_SAMPLE_TIMING_H

#include "methods/sample/monitor.h"

/* Stops the target once, and obeys every order while it stays stopped. So the figures are those of
 * the subject alone, without the signal. */
monitor_work timing_obey_orders;

#endif
