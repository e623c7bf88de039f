/* A failing case, as a worker notes it for the supervisor. */
#ifndef FRAMECHECK_PROTOCOL_FAILURE_H
#define FRAMECHECK_PROTOCOL_FAILURE_H

#include "framecheck/faults.h"
#include "framecheck/shape.h"

/* What a wrong answer means. */
typedef enum {
    FAILURE_NEW,
    FAILURE_LIMIT,  /* A declared trait excuses it. */
    FAILURE_SHARED, /* In a gate: the base showed the same fault on the same case. */
    FAILURE_STATUSES
} failure_status;

/* The smallest failing case among those with one signature: the same fault, status and group of
 * APIs, on the same kinds of frame. */
typedef struct {
    uint64_t signature;
    size_t trial, query, depth;
    size_t calls_before; /* In the same process. */
    fc_fault fault;
    failure_status status;
} failure;

/* `base_ran` keeps a fault that is surely new in a gate from being displaced by one that may not
 * be. */
uint64_t failure_signature(const fc_vocabulary *vocabulary, const fc_shape *shape, size_t api,
                           fc_fault fault, failure_status status, bool base_ran);

#endif
