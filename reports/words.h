/* The wording that the formats share. Strings made here are in report memory, which lasts as long
 * as the process. */
#ifndef FRAMECHECK_WORDS_H
#define FRAMECHECK_WORDS_H

#include "framecheck/results.h"
#include "reports/table.h"

/* Zeroed. Running out of memory ends the program. */
void *report_memory(size_t bytes);
/* Returns `items`, moved if need be, with room for one element more than `count`. */
void *report_room(void *items, size_t count, size_t *capacity, size_t size);

#define REPORT_PUSH(list, ...)                                                                     \
    ((list).items =                                                                                \
         report_room((list).items, (list).count, &(list).capacity, sizeof *(list).items),          \
     (list).items[(list).count++] = __VA_ARGS__)

const char *phrase(const char *format, ...) FC_PRINTF(1);
/* Either may be null. */
bool words_equal(const char *a, const char *b);
bool words_contain(const fc_strings *words, const char *word);
void words_add_once(fc_strings *words, const char *word);
const char *words_joined(const fc_strings *words, const char *separator);
/* At most about `most` bytes, with the middle left out. */
const char *words_shortened(const char *text, size_t most);

/* Such as "1,610". */
const char *number_words(uint64_t number);
/* Such as "1 case" or "1,610 cases". */
const char *counted(uint64_t number, const char *noun);
/* Such as "missing frame". */
const char *fault_words(const char *fault);
const char *shape_words(const char *shape);
/* Such as "skip 0, count all", with the API if there is one. */
const char *query_words(const fc_call *call);
/* The number, or "all". */
const char *query_count_words(size_t count);
/* The tone of a check's, replay's or comparison's verdict. */
tone verdict_tone(const char *verdict);

#endif
