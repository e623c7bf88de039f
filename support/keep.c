#include "support/keep.h"
#include <pthread.h>
#include <string.h>

/* Holding every kept block keeps it reachable, so a leak checker reports only true leaks. */
void *keep_block(void *block) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static FC_LIST(void *) blocks;
    pthread_mutex_lock(&lock);
    PUSH(blocks, block);
    pthread_mutex_unlock(&lock);
    return block;
}

void *keep_zeroed(size_t count, size_t size) {
    return keep_block(heap_zeroed(count, size));
}

char *keep_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = heap_format_list(format, arguments);
    va_end(arguments);
    return keep_block(text);
}

const char *keep_string(const char *text) {
    return text ? keep_format("%s", text) : NULL;
}

void *keep_grow(void *items, size_t *capacity, size_t wanted, size_t size) {
    if (items && wanted <= *capacity)
        return items;
    size_t old_bytes = *capacity * size;
    *capacity = fc_max(fc_max(wanted, 4), 2 * *capacity);
    void *moved = keep_zeroed(*capacity, size);
    return items ? memcpy(moved, items, old_bytes) : moved;
}
