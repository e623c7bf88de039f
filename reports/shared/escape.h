/* These keep text that came from users and subjects as text, whatever bytes it holds. What they
 * return is in kept memory. */
#ifndef FRAMECHECK_REPORTS_SHARED_ESCAPE_H
#define FRAMECHECK_REPORTS_SHARED_ESCAPE_H

#include <stddef.h>

/* Returns valid UTF-8, with each stray byte spelled out as \xNN. */
const char *escape_utf8(const char *string);
/* Also spells out whatever could steer a terminal, reorder text or break XML. */
const char *escape_lines(const char *string);
/* Only puts one space in place of each line end and the blanks around it. It may return `string`.
 */
const char *escape_joined_lines(const char *string);
/* Returns escape_lines of the joined lines, with tabs spelled out too. */
const char *escape_one_line(const char *string);
/* Returns escape_lines as the content or a quoted attribute of an HTML or XML element. */
const char *escape_markup(const char *string);

/* Estimates how many columns of a terminal a result of escape_one_line takes. */
size_t escape_columns(const char *line);

#endif
