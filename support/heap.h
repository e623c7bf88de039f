/* Allocation that does not fail: running out of memory ends the program with exit code 3.
 * The caller frees what these return. All of them are thread-safe. */
#ifndef FRAMECHECK_SUPPORT_HEAP_H
#define FRAMECHECK_SUPPORT_HEAP_H

#include "framecheck/basics.h"
#include <stdarg.h>
#include <stdlib.h>

void *heap_zeroed(size_t count, size_t size);
char *heap_format(const char *format, ...) FC_PRINTF(1);
char *heap_format_list(const char *format, va_list arguments);

/* Returns `items`, moved if need be, with room for `wanted` elements. */
void *heap_grow(void *items, size_t *capacity, size_t wanted, size_t size);

#define LIST_GROW(grow, list, wanted)                                                              \
    ((list).items = grow((list).items, &(list).capacity, (wanted), sizeof *(list).items))

/* These are for an FC_LIST on the heap, which its owner ends with free(list.items). */
#define RESERVE(list, wanted) LIST_GROW(heap_grow, list, wanted)
#define PUSH(list, ...)                                                                            \
    (RESERVE(list, (list).count + 1), (list).items[(list).count++] = __VA_ARGS__)

#endif
