/* The measurements that a worker makes on a live stack. */
#ifndef FRAMECHECK_TIMING_MEASUREMENT_H
#define FRAMECHECK_TIMING_MEASUREMENT_H

#include "worker/timing/timed_stack.h"

/* Takes the measurement that the request names. Returns the reply, which has "failure" if the
 * measurement could not be taken. */
json_t *measurement_take(timed_stack *on, const json_t *request);

#endif
