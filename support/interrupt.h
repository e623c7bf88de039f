/* Ctrl-C and SIGTERM ask long work to stop, so that the results so far are still written. */
#ifndef FRAMECHECK_SUPPORT_INTERRUPT_H
#define FRAMECHECK_SUPPORT_INTERRUPT_H

#include <stdbool.h>

void interrupt_catch(void);
bool interrupt_seen(void);

#endif
