/* The measurements that a worker makes on a live stack. */
#ifndef FRAMECHECK_STEPS_H
#define FRAMECHECK_STEPS_H

#include "worker/timing/stage.h"

/* Returns the reply, which has "failure" if the step could not be taken. */
json_t *step_take(stage *on, const json_t *step);

#endif
