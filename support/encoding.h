/* Turning bytes of unknown origin into UTF-8. */
#ifndef FRAMECHECK_SUPPORT_ENCODING_H
#define FRAMECHECK_SUPPORT_ENCODING_H

#include "framecheck/utf8.h"
#include "support/text.h"

/* See file_read_text. The caller frees the result. */
char *encoding_decode(const char *bytes, size_t length, fc_problem *problem);

#endif
