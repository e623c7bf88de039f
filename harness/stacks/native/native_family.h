/* What the parts of the native family share: the opened subject, and the table of APIs. */
#ifndef FRAMECHECK_NATIVE_NATIVE_FAMILY_H
#define FRAMECHECK_NATIVE_NATIVE_FAMILY_H

#include "fixtures/native/native.h"
#include "framecheck/family.h"

typedef size_t native_capture_at(const ucontext_t *at, void **out, size_t skip, size_t count);

typedef struct {
    native_capture *capture;
    native_capture_at *capture_at; /* Null unless the plug-in exports it. */
    /* `capture` is really int f(void **buffer, int size); see native_call_for. */
    bool backtrace_style;
    fc_traits traits;
} native_subject;

/* One query for an API other than the plain call. */
typedef struct {
    const native_subject *subject;
    const fc_shape *shape;
    fc_query query;
    size_t index; /* Of the query, in its order. */
    fc_driver *driver;
} native_request;

/* Each API is one row in apis.c. Row 0 is the plain call, which the family answers itself. */
typedef struct {
    fc_api api;
    /* Optional. Why this subject cannot be asked that way, or null. */
    const char *(*unavailable)(const native_subject *subject);
    /* Runs with no stack built: it builds its own with native_stack_run, and reports through
     * driver->answered. False if that could not be done. */
    bool (*ask)(const native_request *request, fc_problem *problem);
} native_api;

extern const native_api native_apis[];
extern const size_t native_api_count;

/* A count that stands for "all" on this stack. */
size_t native_count_for_all(native_truth truth);

/* One call for a window, into a fresh guarded buffer. Larger counts are lowered to "all". A
 * backtrace-style function is asked for skip + count entries, to be sliced afterwards. */
native_call native_call_for(const native_subject *subject, native_truth truth, fc_query query);

/* The same without a buffer, given native_count_for_all, and the entries that the buffer needs. */
native_call native_arguments(const native_subject *subject, size_t all, fc_query query);
size_t native_room(const native_subject *subject, const native_call *call);

/* The window that a finished call brought, valid until the next guard_prepare. False if the
 * subject wrote outside its buffer, or claimed more entries than fit in it. */
bool native_answer(const native_subject *subject, const native_call *call, fc_trace *answer);

#endif
