/* The variables that bring the agent into a program. It takes them out before the program can see
 * them, and puts them back at each exec. Nothing here allocates. */
#ifndef FRAMECHECK_PROTOCOL_PROGRAM_ENVIRONMENT_H
#define FRAMECHECK_PROTOCOL_PROGRAM_ENVIRONMENT_H

#include "protocol/program_log.h"

typedef struct {
    const char *log_path;
    size_t slot; /* Among the log's execs. */
    tracer_signals kept;
} program_ticket;

/* Returns the environment, which may be null, with the variables added. It is built in `room`, and
 * is null if it does not fit. */
char **program_environment_add(char *const *environment, const char *agent, program_ticket ticket,
                               void *room, size_t bytes);

/* Undoes that in the environment that a process began with. Returns false if it has no ticket. */
bool program_environment_take(char **environment, program_ticket *ticket);

#endif
