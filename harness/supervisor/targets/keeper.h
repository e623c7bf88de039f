/* Keeps one idle driver running until the program ends. Wine's server then stays up, without which
 * each further driver would take ten times as long to start. */
#ifndef FRAMECHECK_TARGETS_KEEPER_H
#define FRAMECHECK_TARGETS_KEEPER_H

#include "targets/target.h"

/* Sets the target's `system`. At exit, the last run that uses its state runs its `stop`. */
bool keeper_start(target *which, fc_problem *problem);

#endif
