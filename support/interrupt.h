/* Ctrl-C, SIGTERM, SIGHUP and SIGXCPU ask long work to stop, so that the results so far are still
 * written and the temporary folder is removed. */
#ifndef FRAMECHECK_SUPPORT_INTERRUPT_H
#define FRAMECHECK_SUPPORT_INTERRUPT_H

#include <stdbool.h>

void interrupt_catch(void);
bool interrupt_seen(void);
/* Puts signals back as they were when framecheck started, for a user's program to inherit. */
void interrupt_give_back(void);

#endif
