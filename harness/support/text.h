/* Building, comparing and reading strings. */
#ifndef FRAMECHECK_TEXT_H
#define FRAMECHECK_TEXT_H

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
bool same_string(const char *a, const char *b);
bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);
bool strings_contain(const fc_strings *strings, const char *wanted);
/* Adds a kept string to a kept list unless it is there. */
void strings_add_once(fc_strings *strings, const char *string);
/* The non-empty pieces between any of the separators, in kept memory. */
fc_strings split(const char *string, const char *separators);
const char *join(const fc_strings *strings, const char *separator);

/* "3.4" is a prefix of the number in "ruby 3.4.8", and not of that in "ruby 3.40". */
bool version_matches(const char *version, const char *prefix);

/* A whole number in decimal, with optional blanks around it and _ between digits. */
bool parse_number(const char *string, uint64_t *number, fc_problem *problem);
/* As parse_number, or "all" for SIZE_MAX. */
bool parse_count(const char *string, size_t *count, fc_problem *problem);

/* Finds the name nearest to a mistyped one: offer each candidate, then ask for the sentence. */
typedef struct {
    const char *typed, *best;
    size_t distance;
} suggestion;

void suggestion_offer(suggestion *so_far, const char *candidate);
/* "; did you mean 'x'?" in kept memory, or "" if nothing came near. */
const char *suggestion_text(const suggestion *so_far);

#endif
