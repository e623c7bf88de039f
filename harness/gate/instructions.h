/* The metric "instructions": what one warm capture executes, as counted by Callgrind. */
#ifndef FRAMECHECK_INSTRUCTIONS_H
#define FRAMECHECK_INSTRUCTIONS_H

#include "gate/contest.h"

/* Counts both sides of every contest. Whatever goes wrong under Valgrind becomes the contest's
 * obstacle, and never a fault of the subject. */
void instructions_measure(match *game);

#endif
