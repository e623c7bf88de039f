#include "reports/escape.h"
#include "framecheck/utf8.h"
#include "reports/words.h"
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

static const char *keeping(bool (*allowed)(uint32_t), const char *text) {
    enum { SPELLED_BYTES = sizeof "\\xNN" - 1 };
    const char *end = text + strlen(text);
    char *result = report_memory(SPELLED_BYTES * (size_t)(end - text) + 1), *to = result;
    while (text < end) {
        size_t length = utf8_length(text, (size_t)(end - text));
        if (length && allowed(code_point(text, length))) {
            to = mempcpy(to, text, length);
            text += length;
        } else {
            to += snprintf(to, SPELLED_BYTES + 1, "\\x%02x", (unsigned char)*text++);
        }
    }
    return result;
}

const char *as_utf8(const char *text) {
    return keeping(is_any, text);
}

const char *as_lines(const char *text) {
    return keeping(fits_in_lines, text);
}

const char *as_one_line(const char *text) {
    return keeping(fits_in_a_line, text);
}

/* wcwidth would need a UTF-8 locale, which CI machines often lack. */
size_t columns_of(const char *line) {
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

const char *as_markup(const char *text) {
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    text = as_lines(text);
    char *result = report_memory(strlen(text) * strlen("&quot;") + 1), *to = result;
    for (; *text; text++) {
        const char *found = strchr(special, *text);
        if (found)
            to = stpcpy(to, entities[found - special]);
        else
            *to++ = *text;
    }
    return result;
}
