/* Tells the worker what befalls a call while it runs. Only then is a death or a silence the
 * subject's doing, and not the launcher's. */
#ifndef FRAMECHECK_WINDOWS_WATCH_H
#define FRAMECHECK_WINDOWS_WATCH_H

#include "framecheck/basics.h"

/* A write to these bytes that faults is an overrun. */
void watch_start(const char *fenced, size_t bytes);

/* These bracket each call into the subject. Nothing else may be sent between them. */
void watch_enter(void);
void watch_leave(void);

#endif
