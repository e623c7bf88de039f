/* Waiting for a user's program, and breaking off the subject's calls in it that hang. */
#ifndef FRAMECHECK_PROGRAM_WATCH_H
#define FRAMECHECK_PROGRAM_WATCH_H

#include "protocol/program_log.h"
#include "supervisor/findings/accounting.h"
#include <sys/types.h>

typedef struct {
    program_ending ending;
    bool was_cut_short; /* By an interrupt or --time. No process of the program is then left. */
    fc_strings gaps;    /* Why the run cannot count as a pass. */
} watch_outcome;

/* `seconds` is 0 for no limit. `label` is for the line of progress. */
watch_outcome watch_program(program_log *log, pid_t program, double seconds, const char *label);

#endif
