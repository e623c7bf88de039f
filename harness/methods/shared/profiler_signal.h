/* A real interrupted context of the calling thread, for framecheck_capture_at. */
#ifndef FRAMECHECK_SHARED_PROFILER_SIGNAL_H
#define FRAMECHECK_SHARED_PROFILER_SIGNAL_H

#include "stacks/native/native_family.h"

/* The subject's two functions. */
typedef enum { THROUGH_CAPTURE, THROUGH_CAPTURE_AT, ENTRY_POINTS } entry_point;

static inline entry_point last_entry_point(const native_subject *subject) {
    return subject->capture_at ? THROUGH_CAPTURE_AT : THROUGH_CAPTURE;
}

/* Calls `work` with a null context, or for THROUGH_CAPTURE_AT in the handler of a SIGPROF that the
 * thread sends itself. The handler leaves SIGPROF open, and may itself be interrupted by this. */
size_t call_through(entry_point entry, native_capture_at *work, void **out, size_t skip,
                    size_t count);

#endif
