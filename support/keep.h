/* Kept memory lives until the process ends, and is never freed by hand. It is for results and
 * settings; whatever a loop allocates belongs on the heap. All of these are thread-safe. */
#ifndef FRAMECHECK_SUPPORT_KEEP_H
#define FRAMECHECK_SUPPORT_KEEP_H

#include "support/heap.h"

void *keep_zeroed(size_t count, size_t size);
char *keep_format(const char *format, ...) FC_PRINTF(1);
/* Null stays null. */
const char *keep_string(const char *text);
/* Turns heap memory into kept memory. */
void *keep_block(void *block);

/* As heap_grow and PUSH, for an FC_LIST in kept memory. */
void *keep_grow(void *items, size_t *capacity, size_t wanted, size_t size);
#define KEEP_PUSH(list, ...)                                                                       \
    (LIST_GROW(keep_grow, list, (list).count + 1), (list).items[(list).count++] = __VA_ARGS__)

#endif
