/* Which of the user's environment reaches a subject. This is decided here and nowhere else. */
#ifndef FRAMECHECK_LINUX_ENVIRONMENT_H
#define FRAMECHECK_LINUX_ENVIRONMENT_H

#include "framecheck/basics.h"

/* Changes the variables that would make a verdict depend on how the machine is set up, for this
 * process and all that it starts. A subject's own settings can still give them other values. */
void environment_settle(void);

/* Each returns an environment with these NAME=value added, of which the last of a name wins. The
 * list is on the heap, and ends with null. The second is for a user's own program or build, and
 * begins from the variables as they were before environment_settle. */
fc_strings environment_with(const fc_strings *added);
fc_strings environment_of_user_with(const fc_strings *added);

#endif
