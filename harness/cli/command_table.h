/* The table of commands. With that of the flags in options.c, it is the source of the help, the man
 * page and the completion. */
#ifndef FRAMECHECK_CLI_COMMAND_TABLE_H
#define FRAMECHECK_CLI_COMMAND_TABLE_H

#include "cli/commands.h"

typedef struct {
    fc_command id;
    const char *operands;
    size_t least, most; /* Operands. */
    unsigned groups;    /* One without FLAGS_OUTPUT prints for itself, and has no results. */
    command_function *run;
    const char *summary;
} command;

extern const command command_table[];
extern const size_t command_table_count;

static inline const char *command_table_name(const command *which) {
    return fc_command_names[which->id];
}

/* An unknown name ends the program. */
const command *command_table_find(const char *name);

#endif
