/* Waiting for a user's program, and breaking off the subject's calls in it that hang. */
#ifndef FRAMECHECK_PROGRAM_WATCH_H
#define FRAMECHECK_PROGRAM_WATCH_H

#include "protocol/program_log.h"
#include <sys/types.h>

typedef struct {
    int status;       /* From waitpid. */
    bool was_stopped; /* At an interrupt, or when the time was up. No process of it is then left. */
    fc_strings gaps;
} watch_outcome;

/* `seconds` is 0 for no limit. `label` is for the line of progress. */
watch_outcome watch_program(program_log *log, pid_t program, double seconds, const char *label);

#endif
