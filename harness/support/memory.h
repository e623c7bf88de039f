/* Allocation that does not fail: running out of memory ends the program with exit code 3.
 *
 * "Kept" memory lives until the process ends and is never freed by hand; it is for results and
 * settings. Everything that a loop allocates uses the heap functions. All are thread-safe. */
#ifndef FRAMECHECK_MEMORY_H
#define FRAMECHECK_MEMORY_H

#include "framecheck/basics.h"
#include <stdlib.h>

void *heap_zeroed(size_t count, size_t size);
char *heap_format(const char *format, ...) FC_PRINTF(1);

void *keep_zeroed(size_t count, size_t size);
char *keep_format(const char *format, ...) FC_PRINTF(1);
/* Null stays null. */
const char *keep_string(const char *text);
/* Turns heap memory into kept memory. */
void *keep(void *block);

/* Return `items`, moved if need be, with room for `wanted` elements. */
void *heap_grow(void *items, size_t *capacity, size_t wanted, size_t size);
void *keep_grow(void *items, size_t *capacity, size_t wanted, size_t size);

#define LIST_GROW(grow, list, wanted)                                                              \
    ((list).items = grow((list).items, &(list).capacity, (wanted), sizeof *(list).items))

/* For an FC_LIST on the heap, which its owner ends with free(list.items). */
#define RESERVE(list, wanted) LIST_GROW(heap_grow, list, wanted)
#define PUSH(list, ...)                                                                            \
    (RESERVE(list, (list).count + 1), (list).items[(list).count++] = __VA_ARGS__)

/* For an FC_LIST in kept memory. */
#define KEEP_PUSH(list, ...)                                                                       \
    (LIST_GROW(keep_grow, list, (list).count + 1), (list).items[(list).count++] = __VA_ARGS__)

#endif
