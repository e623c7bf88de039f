#include "support/text.h"
#include "support/keep.h"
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
        problem_exit(FC_EXIT_UNSURE, "a text is too long to format");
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

const char *text_command(const fc_strings *words) {
    text line = {0};
    FC_EACH (word, *words)
        text_add_word(&line, *word);
    return text_keep(&line);
}

const char *text_string(const text *of) {
    return of->count ? of->items : "";
}

const char *text_keep(text *of) {
    text_add_bytes(of, "", 0);
    const char *string = keep_block(of->items);
    *of = (text){0};
    return string;
}

bool text_equal(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

bool text_list_contains(const fc_strings *strings, const char *wanted) {
    FC_EACH (string, *strings)
        if (text_equal(*string, wanted))
            return true;
    return false;
}

void text_list_add_once(fc_strings *strings, const char *string) {
    if (!text_list_contains(strings, string))
        KEEP_PUSH(*strings, string);
}

fc_strings text_split(const char *string, const char *separators) {
    fc_strings pieces = {0};
    char *rest = NULL;
    for (char *piece = strtok_r(keep_format("%s", string), separators, &rest); piece;
         piece = strtok_r(NULL, separators, &rest))
        KEEP_PUSH(pieces, piece);
    return pieces;
}

const char *text_join(const fc_strings *strings, const char *separator) {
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

/* Returns the next number of a version, or 0 at its end, and moves past it. */
static unsigned long take_component(const char **version) {
    size_t digits = strspn(*version, "0123456789");
    unsigned long number = digits ? strtoul(*version, NULL, 10) : 0;
    *version += digits + (digits && (*version)[digits] == '.');
    return number;
}

/* Compares as many numbers as `bound` has, so that 1.23.4 is neither above nor below 1.23. */
static int compare_versions(const char *version, const char *bound) {
    while (isdigit((unsigned char)*bound)) {
        unsigned long own = take_component(&version), wanted = take_component(&bound);
        if (own != wanted)
            return own < wanted ? -1 : 1;
    }
    return 0;
}

bool text_starts_with_version(const char *version, const char *pattern) {
    const char *dots = strstr(pattern, ".."), *low = dots;
    if (!dots)
        return text_starts_with(version, pattern) &&
               !isdigit((unsigned char)version[strlen(pattern)]);
    while (low > pattern && low[-1] == ' ')
        low--;
    while (low > pattern && (isdigit((unsigned char)low[-1]) || low[-1] == '.'))
        low--;
    size_t name = (size_t)(low - pattern);
    /* The name may be written again before the upper end. */
    const char *high = dots + strspn(dots, ". ");
    high += strncmp(high, pattern, name) == 0 ? name : 0;
    return strncmp(version, pattern, name) == 0 && isdigit((unsigned char)version[name]) &&
           isdigit((unsigned char)*high) && compare_versions(version + name, low) >= 0 &&
           compare_versions(version + name, high) <= 0;
}

bool text_has_version(const char *version, const char *pattern) {
    for (const char *word = version; word && *word; word = strchr(word, ' '))
        if (text_starts_with_version(word = skip_blanks(word), pattern))
            return true;
    return false;
}

bool text_to_number(const char *string, uint64_t *number, fc_problem *problem) {
    const char *first = skip_blanks(string), *at = first;
    uint64_t value = 0;
    for (; isdigit((unsigned char)*at); at++) {
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, *at - '0', &value))
            return problem_refuse(problem, "'%.40s' is too large; the most is 18446744073709551615",
                                  string);
        if (at[1] == '_' && isdigit((unsigned char)at[2]))
            at++;
    }
    if (at == first || *skip_blanks(at))
        return problem_refuse(
            problem, "'%.40s' is not a whole number of 0 or more, in plain digits", string);
    *number = value;
    return true;
}

bool text_to_count(const char *string, size_t *count, fc_problem *problem) {
    const char *word = skip_blanks(string);
    uint64_t number = SIZE_MAX;
    bool all = strncasecmp(word, "all", 3) == 0 && !*skip_blanks(word + 3);
    if (!all && !text_to_number(string, &number, problem))
        return problem_at(problem, "a count is a number or 'all'");
    *count = number;
    return true;
}
