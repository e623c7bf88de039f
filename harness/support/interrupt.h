/* Ctrl-C and SIGTERM ask long work to stop, so that the results so far are still written. */
#ifndef FRAMECHECK_INTERRUPT_H
#define FRAMECHECK_INTERRUPT_H

#include <stdbool.h>

void interrupts_catch(void);
bool interrupted(void);

#endif
