/* Building a subject as it was at a git revision. */
#ifndef FRAMECHECK_GATE_REVISION_H
#define FRAMECHECK_GATE_REVISION_H

#include "framecheck/basics.h"

/* Gives the full name of the commit that `revision` means in the current folder's repository. */
bool revision_resolve(const char *revision, const char **commit, fc_problem *problem);

typedef struct {
    const char *folder; /* Where the current folder lies in the checkout. */
    bool was_cached;
} built_revision;

/* Checks the commit out in a repository in the cache, and has the shell run `command` there, if
 * there is one, unless that has been done before. The user's repository is untouched, except that a
 * partial clone keeps the objects that it had to fetch. */
bool revision_build(const char *commit, const char *command, built_revision *built,
                    fc_problem *problem);

#endif
