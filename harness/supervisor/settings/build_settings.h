/* The user's own choices of build, under "builds" in the settings. */
#ifndef FRAMECHECK_SETTINGS_BUILD_SETTINGS_H
#define FRAMECHECK_SETTINGS_BUILD_SETTINGS_H

#include "framecheck/basics.h"
#include <jansson.h>

/* Turns them into text like that of fixtures/symbols/builds.ini, in kept memory. `all` may be null,
 * and `builds` is then left alone. A compiler's path may be relative to the file `beside`. */
bool build_settings_read(const json_t *all, const char *beside, const char **builds,
                         fc_problem *problem);

#endif
