#include "support/memory.h"
#include "support/problem.h"
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void *checked(void *block) {
    if (!block)
        die(FC_EXIT_UNSURE, "out of memory");
    return block;
}

void *heap_zeroed(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size));
}

static char *format_list(const char *format, va_list arguments) {
    char *text = NULL;
    return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *heap_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

/* Holding every kept block keeps it reachable, so a leak checker reports only true leaks. */
void *keep(void *block) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static FC_LIST(void *) blocks;
    pthread_mutex_lock(&lock);
    PUSH(blocks, block);
    pthread_mutex_unlock(&lock);
    return block;
}

void *keep_zeroed(size_t count, size_t size) {
    return keep(heap_zeroed(count, size));
}

char *keep_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return keep(text);
}

const char *keep_string(const char *text) {
    return text ? keep(checked(strdup(text))) : NULL;
}

void *heap_grow(void *items, size_t *capacity, size_t wanted, size_t size) {
    if (items && wanted <= *capacity)
        return items;
    *capacity = fc_max(fc_max(wanted, 4), 2 * *capacity);
    return checked(reallocarray(items, *capacity, size));
}

void *keep_grow(void *items, size_t *capacity, size_t wanted, size_t size) {
    if (items && wanted <= *capacity)
        return items;
    size_t old_bytes = *capacity * size;
    *capacity = fc_max(fc_max(wanted, 4), 2 * *capacity);
    void *moved = keep_zeroed(*capacity, size);
    return items ? memcpy(moved, items, old_bytes) : moved;
}
