/* The metric "instructions": what one warm capture executes, as counted by Callgrind. */
#ifndef FRAMECHECK_GATE_INSTRUCTIONS_H
#define FRAMECHECK_GATE_INSTRUCTIONS_H

#include "supervisor/timing/comparison.h"

/* Counts both sides of every comparison, which all have the same two subjects. Whatever goes wrong
 * under Valgrind becomes the comparison's obstacle, and never a fault of the subject. */
void instructions_measure(const comparison_list *comparisons);

#endif
