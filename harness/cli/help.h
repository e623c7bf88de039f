/* What --help prints. The man page is made from it. */
#ifndef FRAMECHECK_CLI_HELP_H
#define FRAMECHECK_CLI_HELP_H

#include "cli/command_table.h"

void help_print_overview(FILE *out);
void help_print_usage(const command *which);

#endif
