/* One run of a user's program, with the agent in it. */
#ifndef FRAMECHECK_PROGRAM_RUN_H
#define FRAMECHECK_PROGRAM_RUN_H

#include "framecheck/results.h"
#include "protocol/program_log.h"
#include "subjects/subject.h"

enum { PROGRAM_MOST_PATTERNS = 32 };

typedef struct {
    fc_strings command;
    fc_strings modules; /* The patterns of --module. */
    double seconds;     /* From --time, for each run; or 0. */
    bool output_to_error;
} program_settings;

typedef struct {
    const subject *which; /* Null if only the tables are checked. */
    program_log *log;     /* It lasts as long as this process. */
    const char *status;   /* Such as "exited with code 0". */
    bool was_stopped;     /* By --time or an interrupt. */
    fc_strings gaps;      /* Why it cannot count as a pass. */
} program_run;

/* Returns the file that the command names. A missing one is bad input, and one that cannot be
 * followed is unavailable. */
const char *run_find_program(const program_settings *settings, fc_problem *problem);

/* Runs it to its end. False if it did not start. */
bool run_program(const char *file, const program_settings *settings, program_run *run,
                 fc_problem *problem);

#endif
