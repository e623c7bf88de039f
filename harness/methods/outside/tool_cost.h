/* What one look of a tool costs: its time, its peak memory, and how long it stops its target. */
#ifndef FRAMECHECK_OUTSIDE_TOOL_COST_H
#define FRAMECHECK_OUTSIDE_TOOL_COST_H

#include "methods/outside/look.h"

/* Obeys an order to repeat, with a look that has begun. The stack must be spinning. */
bool tool_cost_measure(tool_look *look, const fc_order *order, fc_cost *cost, fc_problem *problem);

#endif
