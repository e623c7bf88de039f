/* The entries of interpreters' backtraces, as the numbers that the engine compares. */
#ifndef FRAMECHECK_LANGUAGE_ENTRIES_H
#define FRAMECHECK_LANGUAGE_ENTRIES_H

#include "core/judge/trace.h"
#include "framecheck/results.h"

uint64_t entry_make(const char *file, uint32_t line, const char *name);
/* From "file:line:name", or Ruby's "file:line:in 'name'"; the line and the name may be absent.
 * `folder` is left out wherever it occurs, so that entries read the same in every run. */
uint64_t entry_parse(const char *written, const char *folder);
uint64_t entry_at_line(uint64_t entry, uint32_t line);

fc_place entry_describe(uint64_t entry);
bool entries_share_function(uint64_t a, uint64_t b);

#endif
