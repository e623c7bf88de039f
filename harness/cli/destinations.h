/* Where a command's results go. */
#ifndef FRAMECHECK_CLI_DESTINATIONS_H
#define FRAMECHECK_CLI_DESTINATIONS_H

#include "cli/options.h"

/* Ends the program unless every report that was asked for can be written. */
void destinations_check(const options *given);
/* Writes those reports, and the terminal's unless one of them takes standard output. Returns false,
 * having said why, if one could not be written. */
bool destinations_write(const options *given, const fc_results *results);

/* Tells whether a report goes to standard output. */
bool destinations_take_output(const options *given);

#endif
