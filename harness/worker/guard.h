/* The answer buffer, fenced so that a write outside it shows. There is one per process.
 *
 * A write near either end changes a canary, and the run goes on. One further out hits an
 * inaccessible page; the crash handler then names the death an overrun. */
#ifndef FRAMECHECK_GUARD_H
#define FRAMECHECK_GUARD_H

#include "framecheck/basics.h"

/* What every entry holds before a capture, so that an entry left unwritten cannot look right. */
#define GUARD_POISON UINT64_C(0xa5a5a5a5a5a5a5a5)

/* The largest buffer, in entries. */
enum { GUARD_MOST = 1 << 24 };

/* Returns a poisoned buffer with room for exactly `room` entries. It replaces the last one. */
uint64_t *guard_prepare(size_t room);
/* Whether the fences of the last buffer are unharmed. */
bool guard_intact(void);
/* Whether an address lies in the inaccessible pages around the buffer. Safe in a handler. */
bool guard_surrounds(const void *address);

#endif
