/* Names and lines for native addresses, looked up by the supervisor after the capture. */
#ifndef FRAMECHECK_ISOLATION_SYMBOLS_H
#define FRAMECHECK_ISOLATION_SYMBOLS_H

#include "framecheck/results.h"

/* Gives a name, and a file and line where the module has them, to each place that has a module
 * and no name. An offset is an address as the module's own symbols count them (the run-time address
 * less the load bias), and the byte before it is looked up unless it is an instruction's. The
 * strings are in kept memory. Thread-safe. */
void symbols_resolve(fc_places *places);

#endif
