#include "support/encoding.h"
#include "framecheck/utf8.h"
#include "support/problem.h"
#include <stdlib.h>
#include <string.h>

/* A byte-order mark is dropped at the start of any line, since joining files leaves it there. */
char *encoding_decode(const char *bytes, size_t length, fc_problem *problem) {
    static const char mark[] = "\xef\xbb\xbf";
    text content = {0};
    text_add_bytes(&content, "", 0);
    for (size_t at = 0, line = 1, size = 0; at < length; at += size) {
        const char *next = bytes + at;
        if (!*next || !(size = utf8_length(next, length - at))) {
            free(content.items);
            problem_refuse(
                problem, "line %zu: this is not UTF-8 text, and framecheck reads no other encoding",
                line);
            return NULL;
        }
        bool begins_line = !content.count || content.items[content.count - 1] == '\n';
        if ((begins_line && size == strlen(mark) && memcmp(next, mark, size) == 0) ||
            (*next == '\r' && at + 1 < length && next[1] == '\n'))
            continue;
        text_add_bytes(&content, *next == '\r' ? "\n" : next, size);
        line += *next == '\r' || *next == '\n';
    }
    return content.items;
}
