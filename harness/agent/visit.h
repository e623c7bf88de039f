/* What the agent does at each stop of the program. */
#ifndef FRAMECHECK_AGENT_VISIT_H
#define FRAMECHECK_AGENT_VISIT_H

#include "platform/tracer.h"

/* The tracer's `visit` and `hold_visits`. */
bool visit_stop(const tracer_stop *stop);
void visit_hold(bool held);

#endif
