/* Turning bytes of unknown origin into UTF-8. */
#ifndef FRAMECHECK_ENCODING_H
#define FRAMECHECK_ENCODING_H

#include "support/text.h"

/* See file_read_text. The caller frees the result. */
char *decode_text(const char *bytes, size_t length, fc_problem *problem);

/* The length of the well-formed UTF-8 character at `at`, or 0 if there is none. */
size_t utf8_length(const char *at, size_t available);

#endif
