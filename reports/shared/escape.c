#include "reports/shared/escape.h"
#include "framecheck/utf8.h"
#include "support/keep.h"
#include "support/text.h"
#include <stdio.h>
#include <string.h>

typedef struct {
    uint32_t first, last;
} code_range;

static bool is_within(uint32_t code, const code_range *ranges, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return true;
    return false;
}

static uint32_t code_point(const char *at, size_t length) {
    uint32_t code = (unsigned char)at[0] & (length == 1 ? 0x7fU : 0xffU >> (length + 1));
    for (size_t i = 1; i < length; i++)
        code = code << 6 | ((unsigned char)at[i] & 0x3f);
    return code;
}

static bool is_any(uint32_t code) {
    (void)code;
    return true;
}

static bool fits_in_a_line(uint32_t code) {
    /* Controls; separators and changes of direction; the two that XML forbids. */
    static const code_range harmful[] = {
        {0, 0x1f}, {0x7f, 0x9f}, {0x2028, 0x202e}, {0x2066, 0x2069}, {0xfffe, 0xffff}};
    return !is_within(code, harmful, FC_COUNT(harmful));
}

static bool fits_in_lines(uint32_t code) {
    return code == '\n' || code == '\t' || fits_in_a_line(code);
}

static const char *keeping(bool (*allowed)(uint32_t), const char *string) {
    enum { SPELLED_BYTES = sizeof "\\xNN" - 1 };
    const char *end = string + strlen(string);
    char *result = keep_zeroed(1, SPELLED_BYTES * (size_t)(end - string) + 1), *to = result;
    while (string < end) {
        size_t length = utf8_length(string, (size_t)(end - string));
        if (length && allowed(code_point(string, length))) {
            to = mempcpy(to, string, length);
            string += length;
        } else {
            to += snprintf(to, SPELLED_BYTES + 1, "\\x%02x", (unsigned char)*string++);
        }
    }
    return result;
}

const char *escape_utf8(const char *string) {
    return keeping(is_any, string);
}

const char *escape_lines(const char *string) {
    return keeping(fits_in_lines, string);
}

const char *escape_joined_lines(const char *string) {
    static const char blanks[] = " \t\r\n";
    if (!strchr(string, '\n'))
        return string;
    text joined = {0};
    while (*string) {
        size_t word = strcspn(string, blanks), gap = strspn(string + word, blanks);
        bool ends_a_line = memchr(string + word, '\n', gap) != NULL;
        text_add_bytes(&joined, string, ends_a_line ? word : word + gap);
        string += word + gap;
        if (ends_a_line && joined.count && *string)
            text_add(&joined, " ");
    }
    return text_keep(&joined);
}

const char *escape_one_line(const char *string) {
    return keeping(fits_in_a_line, escape_joined_lines(string));
}

/* wcwidth would need a UTF-8 locale, which CI machines often lack. */
size_t escape_columns(const char *line) {
    static const code_range combining[] = {{0x300, 0x36f}, {0x200b, 0x200f}, {0xfe00, 0xfe0f}};
    static const code_range wide[] = {{0x1100, 0x115f},  {0x2e80, 0xa4cf}, {0xac00, 0xd7a3},
                                      {0xf900, 0xfaff},  {0xff00, 0xff60}, {0x1f300, 0x1faff},
                                      {0x20000, 0x3fffd}};
    size_t columns = 0;
    for (const char *end = line + strlen(line); line < end;) {
        size_t length = fc_max(1, utf8_length(line, (size_t)(end - line)));
        uint32_t code = code_point(line, length);
        if (!is_within(code, combining, FC_COUNT(combining)))
            columns += is_within(code, wide, FC_COUNT(wide)) ? 2 : 1;
        line += length;
    }
    return columns;
}

const char *escape_markup(const char *string) {
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    string = escape_lines(string);
    char *result = keep_zeroed(1, strlen(string) * strlen("&quot;") + 1), *to = result;
    for (; *string; string++) {
        const char *found = strchr(special, *string);
        if (found)
            to = stpcpy(to, entities[found - special]);
        else
            *to++ = *string;
    }
    return result;
}
