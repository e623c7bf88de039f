/* Obeying the engine's orders on one shape. */
#ifndef FRAMECHECK_NATIVE_SESSION_H
#define FRAMECHECK_NATIVE_SESSION_H

#include "stacks/native/native_family.h"

/* As fc_family's run. Several threads may repeat calls at once, but only one may ask. */
bool native_obey(const native_subject *subject, const fc_shape *shape, fc_driver *driver,
                 fc_problem *problem);

#endif
