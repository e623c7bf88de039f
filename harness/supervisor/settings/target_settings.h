/* The files of fixtures/targets, and what the settings change of them. */
#ifndef FRAMECHECK_SETTINGS_TARGET_SETTINGS_H
#define FRAMECHECK_SETTINGS_TARGET_SETTINGS_H

#include "targets/target.h"
#include <jansson.h>

typedef FC_LIST(target *) target_list;

/* These are for the main thread. */
target_list target_settings_all(void);
/* Returns null after a problem. */
target *target_settings_find(const char *name, fc_problem *problem);

/* Gives a target its `state`, for which "{state}" stands in its environment. */
void target_settings_place_state(target *which, const char *folder);

/* Reads the settings' "targets", which may be null, from the file at `path`. */
bool target_settings_read(const json_t *all, const char *path, bool is_named, fc_problem *problem);

#endif
