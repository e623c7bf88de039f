/* How a worker shows its supervisor when the subject is running, so that it can be watched. */
#ifndef FRAMECHECK_JUDGE_ACTIVITY_H
#define FRAMECHECK_JUDGE_ACTIVITY_H

#include "framecheck/faults.h"
#include <stdatomic.h>
#include <unistd.h>

/* A wait for a subject that runs in a child of the worker. The supervisor meters that process. When
 * the timeout has passed, it takes the wait back and kills the process, and the worker goes on. */
typedef struct {
    _Atomic uint64_t wait; /* Odd while the worker waits. Whoever makes it even ends the wait. */
    volatile pid_t pid;
    volatile double extra_seconds; /* Allowed on top of the timeout of one query. */
    volatile double timeout;       /* The seconds after which the supervisor ended a wait. */
} fc_child;

/* Shared with the supervising process, which ties a crash or a hang to the query named here. */
typedef struct {
    volatile uint64_t beat; /* Odd while the subject runs. */
    volatile uint64_t query;
    volatile pid_t thread; /* That made the latest call. */
    /* Libraries have breakpoints, which kill a thread that meets one with SIGTRAP blocked. */
    volatile bool has_breakpoints;
    fc_child child;
    /* Set by a worker that ends because its subject has, in a process that the worker started. */
    struct {
        volatile fc_fault fault;
        char detail[128];
    } death;
} fc_activity;

/* Every call into a subject in the worker's own process is bracketed with these two. */
static inline void activity_enter_subject(fc_activity *activity, size_t query_index) {
    static _Thread_local pid_t thread;
    activity->thread = thread = thread ? thread : gettid();
    activity->query = query_index;
    activity->beat = activity->beat + 1;
}

static inline void activity_leave_subject(fc_activity *activity) {
    activity->beat = activity->beat + 1;
}

/* Begins a wait for a child, and returns its number for activity_end_wait. */
static inline uint64_t activity_begin_wait(fc_child *child, pid_t pid, double extra_seconds) {
    child->pid = pid;
    child->extra_seconds = extra_seconds;
    return ++child->wait;
}

/* Returns false if the other side has ended this wait first. For the worker, that is a hang. */
static inline bool activity_end_wait(fc_child *child, uint64_t wait) {
    return atomic_compare_exchange_strong(&child->wait, &wait, wait + 1);
}

#endif
