/* What the subject and the agent get in place of some of libc. They run between two of the
 * program's instructions, which may be those of malloc, so they have a heap of their own. The
 * program gets the real functions. */
#ifndef FRAMECHECK_AGENT_STAND_INS_H
#define FRAMECHECK_AGENT_STAND_INS_H

#include <link.h>
#include <stdbool.h>

/* Must come before any call of dlsym that may fail, as the next one then frees its message. */
void stand_ins_find_real(void);

/* Turns them on or off for the calling thread. Only one thread at a time may have them on. */
void stand_ins_use(bool on);
bool stand_ins_are_in_use(void);

/* Tells whether the heap is being changed, so that a call must not be broken off just now. */
bool stand_ins_heap_is_busy(void);
/* Keeps the blocks that exist now from ever being used again. */
void stand_ins_freeze_heap(void);

/* Makes a library that binds to libc directly use them. `on_exit` is called in place of exit. */
void stand_ins_bind(const struct link_map *library, void (*on_exit)(void));

#endif
