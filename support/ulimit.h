/* Living within the limits that `ulimit` sets, and naming the one that is in the way. */
#ifndef FRAMECHECK_SUPPORT_ULIMIT_H
#define FRAMECHECK_SUPPORT_ULIMIT_H

#include "framecheck/basics.h"
#include <sys/resource.h>

/* Returns the limit on one of getrlimit's resources, or SIZE_MAX if there is none. */
size_t ulimit_of(int resource);
/* Returns the lesser of the limits on address space and on writable memory. */
size_t ulimit_memory(void);

/* Raises low soft limits on the stack and on open files, as far as the hard ones allow. Whatever is
 * left, new threads get a stack of the usual size, and a file that grows too large gives an error
 * in place of a signal. Each program calls this first. */
void ulimit_prepare(void);

/* Calls `main_function` on a stack of the usual size, which takes a thread if the limit is low. */
int ulimit_run_main(int (*main_function)(int, char **), int count, char **arguments);

/* Returns strerror's text, with the limits that could have caused the error, in kept memory. */
const char *ulimit_strerror(int error);

/* Returns the limits that are too low for a compiler or an interpreter to be relied on, as in
 * "ulimit -s is 64", or null if there are none. */
const char *ulimit_too_low(void);

/* Returns the limit that may have killed a process with this wait status, or null. */
const char *ulimit_that_killed(int status);

#endif
