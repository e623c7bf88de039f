/* Instructions as text. */
#ifndef FRAMECHECK_PLATFORM_DISASSEMBLY_H
#define FRAMECHECK_PLATFORM_DISASSEMBLY_H

#include "framecheck/basics.h"

/* Writes the instruction that `code` begins with, which stands at `address`. Returns its length, or
 * 0 if it is none. */
size_t disassembly_of(const uint8_t *code, size_t bytes, uint64_t address, char *to, size_t room);

#endif
