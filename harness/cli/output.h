/* Where a command's results go. */
#ifndef FRAMECHECK_OUTPUT_H
#define FRAMECHECK_OUTPUT_H

#include "cli/options.h"

/* Ends the program unless every report that was asked for can be written. */
void output_check(const options *given);
/* Writes those reports, and the terminal's unless one of them takes standard output. Returns false,
 * having said why, if one could not be written. */
bool output_write(const options *given, const fc_results *results);

#endif
