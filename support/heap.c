#include "support/heap.h"
#include "support/problem.h"
#include <stdarg.h>
#include <stdio.h>

static void *checked(void *block) {
    if (!block)
        problem_exit(FC_EXIT_UNSURE, "out of memory; ulimit -v or -d may be too low");
    return block;
}

void *heap_zeroed(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size));
}

char *heap_format_list(const char *format, va_list arguments) {
    char *text = NULL;
    return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *heap_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = heap_format_list(format, arguments);
    va_end(arguments);
    return text;
}

void *heap_grow(void *items, size_t *capacity, size_t wanted, size_t size) {
    if (items && wanted <= *capacity)
        return items;
    *capacity = fc_max(fc_max(wanted, 4), 2 * *capacity);
    return checked(reallocarray(items, *capacity, size));
}
