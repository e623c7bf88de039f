#include "support/text.h"
#include "support/memory.h"
#include "support/problem.h"
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

void text_add(text *to, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0)
        die(FC_EXIT_UNSURE, "a text is too long to format");
    RESERVE(*to, to->count + (size_t)length + 1);
    va_start(arguments, format);
    vsnprintf(to->items + to->count, (size_t)length + 1, format, arguments);
    va_end(arguments);
    to->count += (size_t)length;
}

void text_add_bytes(text *to, const char *bytes, size_t length) {
    RESERVE(*to, to->count + length + 1);
    memcpy(to->items + to->count, bytes, length);
    to->count += length;
    to->items[to->count] = '\0';
}

static bool is_bare_word(const char *word) {
    for (const char *at = word; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("-_./:,+@%", *at))
            return false;
    return *word != '\0';
}

void text_add_word(text *to, const char *word) {
    if (to->count)
        text_add(to, " ");
    if (is_bare_word(word)) {
        text_add(to, "%s", word);
        return;
    }
    text_add(to, "'");
    for (const char *at = word; *at; at++)
        text_add_bytes(to, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
    text_add(to, "'");
}

const char *text_string(const text *of) {
    return of->count ? of->items : "";
}

const char *text_keep(text *of) {
    text_add_bytes(of, "", 0);
    const char *string = keep(of->items);
    *of = (text){0};
    return string;
}

bool same_string(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

bool strings_contain(const fc_strings *strings, const char *wanted) {
    FC_EACH (string, *strings)
        if (same_string(*string, wanted))
            return true;
    return false;
}

void strings_add_once(fc_strings *strings, const char *string) {
    if (!strings_contain(strings, string))
        KEEP_PUSH(*strings, string);
}

fc_strings split(const char *string, const char *separators) {
    fc_strings pieces = {0};
    char *rest = NULL;
    for (char *piece = strtok_r(keep_format("%s", string), separators, &rest); piece;
         piece = strtok_r(NULL, separators, &rest))
        KEEP_PUSH(pieces, piece);
    return pieces;
}

const char *join(const fc_strings *strings, const char *separator) {
    text joined = {0};
    FC_EACH (string, *strings)
        text_add(&joined, "%s%s", string == strings->items ? "" : separator, *string);
    return text_keep(&joined);
}

static const char *skip_blanks(const char *at) {
    while (isspace((unsigned char)*at))
        at++;
    return at;
}

bool version_matches(const char *version, const char *prefix) {
    fc_strings words = split(version ? version : "", " ");
    FC_EACH (word, words)
        if (starts_with(*word, prefix) && !isdigit((unsigned char)(*word)[strlen(prefix)]))
            return true;
    return false;
}

bool parse_number(const char *string, uint64_t *number, fc_problem *problem) {
    const char *first = skip_blanks(string), *at = first;
    uint64_t value = 0;
    for (; isdigit((unsigned char)*at); at++) {
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, *at - '0', &value))
            return refuse(problem, "'%.40s' is too large; the most is 18446744073709551615",
                          string);
        if (at[1] == '_' && isdigit((unsigned char)at[2]))
            at++;
    }
    if (at == first || *skip_blanks(at))
        return refuse(problem, "'%.40s' is not a whole number of 0 or more, in plain digits",
                      string);
    *number = value;
    return true;
}

bool parse_count(const char *string, size_t *count, fc_problem *problem) {
    const char *word = skip_blanks(string);
    uint64_t number = SIZE_MAX;
    bool all = strncasecmp(word, "all", 3) == 0 && !*skip_blanks(word + 3);
    if (!all && !parse_number(string, &number, problem))
        return problem_at(problem, "a count is a number or 'all'");
    *count = number;
    return true;
}

enum { LONGEST_NAME = 63 };

/* Levenshtein distance, blind to letter case. Both names are at most LONGEST_NAME long. */
static size_t edit_distance(const char *a, const char *b) {
    size_t row[LONGEST_NAME + 1], length = strlen(b);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            bool differ = tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]);
            size_t best = fc_min(diagonal + differ, fc_min(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row[length];
}

void suggestion_offer(suggestion *so_far, const char *candidate) {
    size_t length = strlen(so_far->typed);
    if (length > LONGEST_NAME || strlen(candidate) > LONGEST_NAME)
        return;
    size_t allowed = length < 4 ? 1 : 2 + length / 8;
    size_t distance = edit_distance(so_far->typed, candidate);
    if (length >= 4 && strcasestr(candidate, so_far->typed))
        distance = fc_min(distance, allowed);
    if (distance <= allowed && (!so_far->best || distance < so_far->distance)) {
        so_far->best = candidate;
        so_far->distance = distance;
    }
}

const char *suggestion_text(const suggestion *so_far) {
    return so_far->best ? keep_format("; did you mean '%s'?", so_far->best) : "";
}
