/* Finding and reading what `replay` is given. */
#ifndef FRAMECHECK_REPLAY_H
#define FRAMECHECK_REPLAY_H

#include "supervisor/replay/case.h"
#include "supervisor/replay/recording.h"

typedef struct {
    FC_LIST(saved_case) cases;
    FC_LIST(recording) recordings;
} replay_set;

/* Adds a file, the .json and .jsonl files under a folder, or a shipped case or recording by name.
 */
bool replay_add(replay_set *set, const char *word, fc_problem *problem);
/* Every shipped case. */
replay_set replay_shipped_cases(void);

#endif
