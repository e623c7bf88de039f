#include "reports/words.h"
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The blocks are chained so that they stay reachable, and a leak checker reports only true leaks.
 */
typedef union block {
    union block *previous;
    max_align_t alignment;
} block;

static block *volatile newest_block;

void *report_memory(size_t bytes) {
    block *made = calloc(1, sizeof *made + bytes);
    if (!made) {
        fputs("framecheck: out of memory\n", stderr);
        exit(FC_EXIT_UNSURE);
    }
    made->previous = newest_block;
    newest_block = made;
    return made + 1;
}

void *report_room(void *items, size_t count, size_t *capacity, size_t size) {
    if (items && count < *capacity)
        return items;
    *capacity = fc_max(8, 2 * count);
    void *moved = report_memory(*capacity * size);
    return items ? memcpy(moved, items, count * size) : moved;
}

const char *phrase(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0)
        return "(too long to show)";
    char *made = report_memory((size_t)length + 1);
    va_start(arguments, format);
    vsnprintf(made, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return made;
}

bool words_equal(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool words_contain(const fc_strings *words, const char *word) {
    FC_EACH (each, *words)
        if (words_equal(*each, word))
            return true;
    return false;
}

void words_add_once(fc_strings *words, const char *word) {
    if (!words_contain(words, word))
        REPORT_PUSH(*words, word);
}

const char *words_joined(const fc_strings *words, const char *separator) {
    size_t bytes = 1;
    FC_EACH (word, *words)
        bytes += strlen(*word) + strlen(separator);
    char *joined = report_memory(bytes), *end = joined;
    FC_EACH (word, *words)
        end = stpcpy(stpcpy(end, word == words->items ? "" : separator), *word);
    return joined;
}

static size_t character_start(const char *text, size_t at) {
    while (at > 0 && ((unsigned char)text[at] & 0xc0) == 0x80)
        at--;
    return at;
}

const char *words_shortened(const char *text, size_t most) {
    size_t length = text ? strlen(text) : 0;
    if (length <= most)
        return text;
    return phrase("%.*s ... %s", (int)character_start(text, most * 2 / 3), text,
                  text + character_start(text, length - most / 4));
}

const char *number_words(uint64_t number) {
    const char *lower_groups = "";
    for (; number >= 1000; number /= 1000)
        lower_groups = phrase(",%03" PRIu64 "%s", number % 1000, lower_groups);
    return phrase("%" PRIu64 "%s", number, lower_groups);
}

const char *counted(uint64_t number, const char *noun) {
    return phrase("%s %s%s", number_words(number), noun, number == 1 ? "" : "s");
}

const char *fault_words(const char *fault) {
    char *words = (char *)phrase("%s", fault);
    for (char *dash = strchr(words, '-'); dash; dash = strchr(dash + 1, '-'))
        *dash = ' ';
    return words;
}

const char *shape_words(const char *shape) {
    return shape && *shape ? shape : "(empty)";
}

const char *query_count_words(size_t count) {
    return count == SIZE_MAX ? "all" : phrase("%zu", count);
}

const char *query_words(const fc_call *call) {
    return phrase("skip %zu, count %s%s%s", call->skip, query_count_words(call->count),
                  call->api ? ", " : "", call->api ? call->api : "");
}

tone verdict_tone(const char *verdict) {
    static const struct {
        const char *verdict;
        tone mood;
    } tones[] = {{"pass", TONE_GOOD},  {"faster", TONE_GOOD},      {"fail", TONE_BAD},
                 {"slower", TONE_BAD}, {"known", TONE_UNSURE},     {"inconclusive", TONE_UNSURE},
                 {"same", TONE_PLAIN}, {"unavailable", TONE_QUIET}};
    for (size_t i = 0; i < FC_COUNT(tones); i++)
        if (words_equal(verdict, tones[i].verdict))
            return tones[i].mood;
    return TONE_PLAIN;
}
