/* What the agent has to know of glibc's dynamic loader. */
#ifndef FRAMECHECK_AGENT_LOADER_H
#define FRAMECHECK_AGENT_LOADER_H

#include "tables/audit.h"

/* The agent's constructor runs before all others, so that they are followed. This runs libc's,
 * which do no harm when they run again. */
void loader_start_libc(int count, char **arguments, char **environment);

/* Finds the lock of dl_iterate_phdr. It must be called before the rest. */
void loader_find_lock(void);

/* Tells whether no unwinder can work here: the thread holds that lock or is just taking it, or the
 * loader has yet to announce a library that has a frame on the stack. */
bool loader_is_busy(const audited_stack *stack);

/* Lets go of the lock, if a call that was broken off held it. */
void loader_unlock(void);

#endif
