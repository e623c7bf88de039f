/* The collector for a user's own program. It runs that once for each subject, or once for its
 * unwind tables if there is none. */
#ifndef FRAMECHECK_PROGRAM_PROGRAM_H
#define FRAMECHECK_PROGRAM_PROGRAM_H

#include "supervisor/findings/collection.h"

collector program_collect;

#endif
