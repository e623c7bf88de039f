/* Completion for a shell, which calls `framecheck --complete WORD...`. */
#ifndef FRAMECHECK_CLI_COMPLETION_H
#define FRAMECHECK_CLI_COMPLETION_H

#include <stdbool.h>

/* Prints what the last of the words may be completed to, one a line. It starts no subject. Returns
 * whether the name of a file would do too. */
bool completion_print(int count, char **words);

#endif
