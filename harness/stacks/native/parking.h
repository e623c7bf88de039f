/* Parking machine frames. The worker builds them and forks at the leaf. So the parked process has
 * one thread, and every address in it means what it does in the worker. */
#ifndef FRAMECHECK_NATIVE_PARKING_H
#define FRAMECHECK_NATIVE_PARKING_H

#include "stacks/source.h"

/* This is the native source's `park`. */
bool parking_fork(stack_source *source, const fc_shape *shape, parked_visitor *visitor,
                  fc_problem *problem);

#endif
