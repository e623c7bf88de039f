/* Asking a plug-in, which the program has loaded. symbols/host.c is the other end. */
#ifndef FRAMECHECK_COMPILED_HOSTED_H
#define FRAMECHECK_COMPILED_HOSTED_H

#include "stacks/compiled/stack.h"

void hosted_add_symbolize_order(text *orders, const return_address *address);
void hosted_add_capture_order(text *orders, const compiled_stack *stack, fc_query window);

/* Both return false if the program could not be started. */
bool hosted_symbolize(compiled_stack *stack, const return_address *address, reading *answer,
                      fc_problem *problem);
bool hosted_capture(compiled_stack *stack, fc_query window, reading *answer, fc_problem *problem);

#endif
