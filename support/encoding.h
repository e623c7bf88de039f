/* Turning a text file's bytes into a string. */
#ifndef FRAMECHECK_SUPPORT_ENCODING_H
#define FRAMECHECK_SUPPORT_ENCODING_H

#include "support/text.h"

/* Returns the text with \n line ends and no byte-order mark, and the caller frees it. Returns null
 * if the bytes are not UTF-8 or include a zero byte; the problem then names the line. */
char *encoding_decode(const char *bytes, size_t length, fc_problem *problem);

#endif
