/* Turning a text file's bytes into UTF-8. */
#ifndef FRAMECHECK_SUPPORT_ENCODING_H
#define FRAMECHECK_SUPPORT_ENCODING_H

#include "framecheck/utf8.h"
#include "support/text.h"

/* Returns the text as UTF-8 with \n line ends, and the caller frees it. The bytes are UTF-8, unless
 * they begin with the byte-order mark of UTF-16 or UTF-32. If they are not, the result is null, and
 * the problem gives the command that converts the file at `path` ("-" is standard input). */
char *encoding_decode(const char *path, const char *bytes, size_t length, fc_problem *problem);

#endif
