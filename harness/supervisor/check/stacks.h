/* The collector for generated stacks. It plans, runs, and shrinks what failed. */
#ifndef FRAMECHECK_CHECK_STACKS_H
#define FRAMECHECK_CHECK_STACKS_H

#include "supervisor/findings/collection.h"

collector stacks_collect;

/* False if stacks_collect would refuse these settings for this subject. */
bool stacks_settings_suit(const subject *which, const check_settings *settings,
                          fc_problem *problem);

#endif
