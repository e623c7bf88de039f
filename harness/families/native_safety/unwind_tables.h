/* Whether code has an unwind table, found out without an unwinder. */
#ifndef FRAMECHECK_UNWIND_TABLES_H
#define FRAMECHECK_UNWIND_TABLES_H

#include "framecheck/basics.h"

/* Takes the loader's lock. */
bool has_unwind_table(uint64_t address);

#endif
