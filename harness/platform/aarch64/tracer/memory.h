/* What the tracer knows of this process's memory. It also implements tracer_find_code,
 * tracer_generation and tracer_read. */
#ifndef FRAMECHECK_AARCH64_MEMORY_H
#define FRAMECHECK_AARCH64_MEMORY_H

#include "framecheck/basics.h"

/* Forgets what is known, as mappings may have changed. */
void memory_forget(void);
/* Notes an instruction that is about to run, in case it lies in no module. */
void memory_note_code(uint64_t address);

#endif
