#include "support/encoding.h"
#include "support/heap.h"
#include "support/problem.h"
#include <errno.h>
#include <iconv.h>
#include <string.h>

/* UTF-32LE stands before UTF-16LE, whose mark is the beginning of its own. */
static const struct {
    const char *encoding, *mark;
    size_t length;
} byte_order_marks[] = {{"UTF-32LE", "\xff\xfe\0\0", 4},
                        {"UTF-32BE", "\0\0\xfe\xff", 4},
                        {"UTF-16LE", "\xff\xfe", 2},
                        {"UTF-16BE", "\xfe\xff", 2},
                        {"UTF-8", "\xef\xbb\xbf", 3}};

static const char *declared_encoding(const char *bytes, size_t length) {
    for (size_t i = 0; i < FC_COUNT(byte_order_marks); i++)
        if (length >= byte_order_marks[i].length &&
            memcmp(bytes, byte_order_marks[i].mark, byte_order_marks[i].length) == 0)
            return byte_order_marks[i].encoding;
    return NULL;
}

/* Converts as far as the bytes are valid, and returns whether that is all of them. */
static bool convert(const char *encoding, const char *bytes, size_t length, text *out) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        problem_exit(FC_EXIT_UNSURE, "the C library cannot read %s: %s", encoding, strerror(errno));
    size_t room = length + length / 2; /* Two bytes of UTF-16 may become three. */
    RESERVE(*out, room + 1);
    char *from = (char *)bytes, *to = out->items;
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

static char *conversion_command(const char *path, const char *encoding) {
    text file = {0};
    text_add_word(&file, path);
    const char *name = text_string(&file);
    char *command = text_equal(path, "-")
                        ? heap_format("iconv -f %s -t UTF-8", encoding)
                        : heap_format("iconv -f %s -t UTF-8 < %s > %s.utf8 && mv -- %s.utf8 %s",
                                      encoding, name, name, name, name);
    free(file.items);
    return command;
}

/* Only the user knows what the file is, so the command is an example for them to confirm. In
 * UTF-16, an ASCII character has a zero byte after it or before it. */
static void ask_for_conversion(const char *path, const char *bytes, size_t length, size_t line,
                               fc_problem *problem) {
    const char *zero = memchr(bytes, 0, fc_min(length, 2));
    const char *example = !zero ? "WINDOWS-1252" : zero == bytes ? "UTF-16BE" : "UTF-16LE";
    char *command = conversion_command(path, example);
    problem_refuse(problem,
                   "line %zu: this is not UTF-8 text. If the file is in %s (or else put its "
                   "encoding after -f), convert it with: %s",
                   line, example, command);
    free(command);
}

char *encoding_decode(const char *path, const char *bytes, size_t length, fc_problem *problem) {
    const char *declared = declared_encoding(bytes, length);
    text content = {0};
    size_t line = 1;
    bool converted = convert(declared ? declared : "UTF-8", bytes, length, &content);
    if (normalise(&content, &line) && converted)
        return content.items;
    free(content.items);
    if (declared)
        problem_refuse(problem,
                       "line %zu: this is not the %s text that the byte-order mark declares", line,
                       declared);
    else
        ask_for_conversion(path, bytes, length, line, problem);
    return NULL;
}
