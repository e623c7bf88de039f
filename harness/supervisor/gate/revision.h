/* Building a subject as it was at a git revision. */
#ifndef FRAMECHECK_GATE_REVISION_H
#define FRAMECHECK_GATE_REVISION_H

#include "framecheck/basics.h"

/* Gives the full name of the commit that `revision` means in the current folder's repository. */
bool revision_resolve(const char *revision, const char **commit, fc_problem *problem);

/* Checks the commit out in a temporary repository called `label`, and has the shell run `command`,
 * if any, where the current folder lies in it. Gives that folder. The user's repository is
 * untouched, except that a partial clone keeps the objects that it had to fetch. */
bool revision_build(const char *commit, const char *label, const char *command, const char **folder,
                    fc_problem *problem);

#endif
