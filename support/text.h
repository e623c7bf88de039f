/* Building, comparing and reading strings. */
#ifndef FRAMECHECK_SUPPORT_TEXT_H
#define FRAMECHECK_SUPPORT_TEXT_H

#include "framecheck/basics.h"

/* A string on the heap, always terminated once anything has been added. */
typedef FC_LIST(char) text;

void text_add(text *to, const char *format, ...) FC_PRINTF(2);
void text_add_bytes(text *to, const char *bytes, size_t length);
/* Adds a space unless `to` is empty, then the word, quoted if a shell would not take it as is. */
void text_add_word(text *to, const char *word);
/* The string so far; "" if there is none. */
const char *text_string(const text *of);
/* Hands the string over to kept memory, and leaves the text empty. */
const char *text_keep(text *of);

/* Either may be null. */
bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *string, const char *prefix);
bool text_ends_with(const char *string, const char *suffix);
bool text_list_contains(const fc_strings *strings, const char *wanted);
/* Adds a kept string to a kept list unless it is there. */
void text_list_add_once(fc_strings *strings, const char *string);
/* The non-empty pieces between any of the separators, in kept memory. */
fc_strings text_split(const char *string, const char *separators);
const char *text_join(const fc_strings *strings, const char *separator);
/* The words as a shell's command line, in kept memory. */
const char *text_command(const fc_strings *words);

/* The pattern "ruby 3.4" fits "ruby 3.4.8", and not "ruby 3.40". A range, such as "ruby 3.2..3.4",
 * includes both ends. The second function tries the pattern at each word. */
bool text_starts_with_version(const char *version, const char *pattern);
bool text_has_version(const char *version, const char *pattern);

/* A whole number in decimal, with optional blanks around it and _ between digits. */
bool text_to_number(const char *string, uint64_t *number, fc_problem *problem);
/* As text_to_number, or "all" for SIZE_MAX. */
bool text_to_count(const char *string, size_t *count, fc_problem *problem);

#endif
