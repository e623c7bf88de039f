/* The commands. Each is one file and one row in command_table.c.
 *
 * A command adds to the results; main then writes every report that was asked for, and exits with
 * the code that the results call for. Bad input ends the program at once. */
#ifndef FRAMECHECK_CLI_COMMANDS_H
#define FRAMECHECK_CLI_COMMANDS_H

#include "cli/options.h"
#include "supervisor/findings/known.h"

typedef void command_function(const options *given, fc_results *results);

command_function command_run, command_list, command_check, command_diff, command_replay,
    command_bench, command_gate;
command_function command_report, command_init;

/* Those of --known or else of the settings, and the shipped ones if no subject is named. */
known_list command_known_faults(const options *given);
/* Builds and prepares the subject that `check REVISION --subject PATH` names. */
subject_list command_revision_to_check(const options *given, fc_results *results);
/* The case flags, with the first --api. */
timing_pins command_timing_pins(const options *given);

/* Returns the prepared subjects, once for each family of theirs that the flags suit. */
subject_list command_with_further_families(const subject_list *subjects, const options *given);

#endif
