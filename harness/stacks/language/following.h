/* Following a user's script. docs/languages.md has the protocol. */
#ifndef FRAMECHECK_LANGUAGE_FOLLOWING_H
#define FRAMECHECK_LANGUAGE_FOLLOWING_H

#include "stacks/source.h"

extern const script_follower following_of_scripts;

#endif
