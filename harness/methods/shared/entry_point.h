/* Calling either of a subject's functions: framecheck_capture_at needs a real interrupted context.
 */
#ifndef FRAMECHECK_SHARED_ENTRY_POINT_H
#define FRAMECHECK_SHARED_ENTRY_POINT_H

#include "methods/method.h"
#include "platform/context.h"

/* The subject's two functions. */
typedef enum { THROUGH_CAPTURE, THROUGH_CAPTURE_AT, ENTRY_POINTS } entry_point;

static inline entry_point entry_point_last(const loaded_subject *subject) {
    return subject->exports.capture_at ? THROUGH_CAPTURE_AT : THROUGH_CAPTURE;
}

/* Calls `work` with a null context, or for THROUGH_CAPTURE_AT in the handler of a SIGPROF that the
 * thread sends itself. The handler leaves SIGPROF open, and may itself be interrupted by this. */
size_t entry_point_call(entry_point entry, capture_from_context *work, void **out, size_t skip,
                        size_t count);

#endif
