/* Built programs, kept from run to run by what went into them. */
#ifndef FRAMECHECK_COMPILED_CACHE_H
#define FRAMECHECK_COMPILED_CACHE_H

#include "stacks/compiled/program.h"

/* Returns the cache's folder, with what has not been used for a month removed; or a temporary one,
 * if that cannot be written. */
const char *cache_open(void);

/* Returns the folder in which the program is built, in kept memory, or null after a problem.
 * Several processes may ask at once. */
const char *cache_build(const char *cache, const program *wanted, const toolchain *tools,
                        fc_problem *problem);

#endif
