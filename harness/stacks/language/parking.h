/* Parking the stack of a generated program. The program is the language's [leaf parked], which also
 * stands alone. It prints "parked", its thread's number and its own backtrace, parted by tabs. */
#ifndef FRAMECHECK_LANGUAGE_PARKING_H
#define FRAMECHECK_LANGUAGE_PARKING_H

#include "stacks/source.h"

/* These are the source's `park`, and its `program` where the subject is a tool. */
bool parking_start(stack_source *source, const fc_shape *shape, parked_visitor *visitor,
                   fc_problem *problem);
const char *parking_program(stack_source *source, const fc_shape *shape, const source_calls *calls);

#endif
