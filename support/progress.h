/* Progress on standard error: one line redrawn on a terminal, and an occasional line in a log.
 * Short work shows none. Thread-safe. */
#ifndef FRAMECHECK_SUPPORT_PROGRESS_H
#define FRAMECHECK_SUPPORT_PROGRESS_H

#include <stddef.h>

void progress_show(const char *label, size_t done, size_t total);
void progress_clear(void);

#endif
