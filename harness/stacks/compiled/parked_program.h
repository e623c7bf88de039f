/* Parking a compiled stack. Its leaf calls the function `parked`, which announces its own line. */
#ifndef FRAMECHECK_COMPILED_PARKED_PROGRAM_H
#define FRAMECHECK_COMPILED_PARKED_PROGRAM_H

#include "stacks/compiled/stack.h"
#include "stacks/parked.h"

/* The stack's addresses must have been learnt. */
bool parked_program_run(compiled_stack *stack, parked_visitor *visitor, fc_problem *problem);

#endif
