/* Finding the earlier calls that a fault needs. */
#ifndef FRAMECHECK_SHRINK_HISTORY_H
#define FRAMECHECK_SHRINK_HISTORY_H

#include "supervisor/shrink/suspect.h"

/* For a failure that a fresh process does not show: looks for the earlier calls that bring it out,
 * as few and as small as may be. */
bool history_find(suspect *self, const batch_failure *seen);

#endif
