#include "support/encoding.h"
#include "support/heap.h"
#include "support/problem.h"
#include <iconv.h>
#include <string.h>

static bool is_utf8(const char *bytes, size_t length) {
    for (size_t at = 0, step; at < length; at += step)
        if (!(step = utf8_length(bytes + at, length - at)))
            return false;
    return true;
}

/* Every format read here begins with ASCII, so zero bytes betray a wide encoding with no mark. */
static const char *guess_encoding(const char *bytes, size_t length) {
    if (length >= 4 && (!memcmp(bytes, "\xff\xfe\0\0", 4) || !memcmp(bytes + 1, "\0\0\0", 3)))
        return "UTF-32LE";
    if (length >= 4 && !memcmp(bytes, "\0\0", 2))
        return "UTF-32BE";
    if (length >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !bytes[1]))
        return "UTF-16LE";
    if (length >= 2 && (!memcmp(bytes, "\xfe\xff", 2) || !bytes[0]))
        return "UTF-16BE";
    return is_utf8(bytes, length) ? "UTF-8" : "WINDOWS-1252";
}

static bool convert(const char *encoding, const char *bytes, size_t length, text *out) {
    if (strcmp(encoding, "UTF-8") == 0) {
        text_add_bytes(out, bytes, length);
        return true;
    }
    RESERVE(*out, 3 * length + 1);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    char *from = (char *)bytes, *to = out->items;
    size_t room = 3 * length;
    bool whole = iconv(converter, &from, &length, &to, &room) != (size_t)-1;
    iconv_close(converter);
    out->count = (size_t)(to - out->items);
    *to = '\0';
    return whole;
}

/* Drops byte-order marks at the start of a line, where joining files leaves them, and turns CRLF
 * and CR into LF. Stops at a zero byte, and returns whether it reached the end. */
static bool normalise(text *content, size_t *line) {
    char *from = content->items, *to = from, *end = from + content->count;
    for (*line = 1; from < end && *from;) {
        if ((to == content->items || to[-1] == '\n') && text_starts_with(from, "\xef\xbb\xbf")) {
            from += 3;
            continue;
        }
        char next = *from++;
        if (next == '\r' && *from == '\n')
            continue;
        *to = (char)(next == '\r' ? '\n' : next);
        *line += *to++ == '\n';
    }
    *to = '\0';
    return from == end;
}

char *encoding_decode(const char *bytes, size_t length, fc_problem *problem) {
    const char *encoding = guess_encoding(bytes, length);
    text content = {0};
    size_t line = 1;
    bool converted = convert(encoding, bytes, length, &content);
    if (normalise(&content, &line) && converted)
        return content.items;
    free(content.items);
    problem_refuse(problem, "line %zu: this is not text (tried %s); save the file as UTF-8", line,
                   encoding);
    return NULL;
}
