/* The memory and the descriptors that a worker shares with its supervisor.
 *
 * Whatever must outlive a crash is written here as it happens, not sent in a reply. */
#ifndef FRAMECHECK_PROTOCOL_SHARED_H
#define FRAMECHECK_PROTOCOL_SHARED_H

#include "core/judge/driver.h"
#include "protocol/snapshot.h"

enum { SOCKET_DESCRIPTOR = 3, SHARED_DESCRIPTOR, BASELINE_DESCRIPTOR };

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

enum { MOST_FAILURES = 4096 };

typedef struct {
    size_t cases, failed, limited;
    size_t unmatched; /* In a gate: cases that the base did not run. */
    size_t deepest;
    size_t failure_count;
    failure failures[MOST_FAILURES];
} tally;

typedef struct {
    fc_activity activity;
    volatile size_t trial;
    volatile size_t first_cell;       /* Of that trial, in the baseline. */
    volatile fc_fault cause_of_death; /* From the crash handler, if more than a crash. */
    snapshot snapshot;
    tally tally;
} shared_memory;

#endif
