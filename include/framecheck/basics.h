/* What every part of framecheck shares: lists and error messages. */
#ifndef FRAMECHECK_BASICS_H
#define FRAMECHECK_BASICS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FC_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#ifdef __MINGW32__
#define FC_PRINTF(format_at) __attribute__((format(gnu_printf, format_at, (format_at) + 1)))
#else
#define FC_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#endif

/* A growable array. All zeroes is the empty list. */
#define FC_LIST(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Points `item` at each element in turn. The list must not grow meanwhile. */
#define FC_EACH(item, list)                                                                        \
    for (__typeof__(*(list).items) *(item) = (list).items;                                         \
         (item) && (item) < (list).items + (list).count; (item)++)

typedef FC_LIST(const char *) fc_strings;

/* Why something could not be done, as a sentence for the user. */
typedef struct {
    char message[4096];
    bool unavailable; /* The input was fine, but this machine cannot do it: exit 3, not 2. */
} fc_problem;

static inline size_t fc_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t fc_max(size_t a, size_t b) {
    return a > b ? a : b;
}

#endif
