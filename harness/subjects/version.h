/* Asking a program which release it is. */
#ifndef FRAMECHECK_SUBJECTS_VERSION_H
#define FRAMECHECK_SUBJECTS_VERSION_H

#include "framecheck/basics.h"

/* Runs the command, and sets `version` to the first line that holds a version number, if it has one
 * and succeeds. It is a problem only if the command cannot be run at all. */
bool version_ask(const fc_strings *command, const char **version, fc_problem *problem);

#endif
