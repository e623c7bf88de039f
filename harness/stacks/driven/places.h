/* What stands at an address in a driver's process. */
#ifndef FRAMECHECK_DRIVEN_PLACES_H
#define FRAMECHECK_DRIVEN_PLACES_H

#include "framecheck/results.h"
#include "stacks/driven/driver.h"

/* Returns the module's code that holds a return address, or null. */
const driver_code *places_code_at(const driver *in, uint64_t address);

/* The supervisor reads only ELF files, so the target's own addr2line names the frames that were
 * built with the driver. Others get a module and an offset. */
fc_place places_describe(const driver *in, const loaded_subject *subject, uint64_t address);

#endif
