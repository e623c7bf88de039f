/* Keeping text that came from users and subjects as text, whatever bytes it holds. */
#ifndef FRAMECHECK_ESCAPE_H
#define FRAMECHECK_ESCAPE_H

#include <stdbool.h>
#include <stdio.h>

/* Valid UTF-8, with each stray byte spelled out as \xNN. Like the rest, it is in report memory. */
const char *as_utf8(const char *text);
/* Likewise, and also spells out whatever could steer a terminal, reorder text or break XML. */
const char *as_lines(const char *text);
/* Likewise, and also spells out line ends and tabs. */
const char *as_one_line(const char *text);

/* About how many columns of a terminal the result of as_one_line takes. */
size_t columns_of(const char *line);

/* For the content or a quoted attribute of an HTML or XML element. */
const char *as_markup(const char *text);

#endif
