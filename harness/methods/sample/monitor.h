/* The thread that stops a target, has the subject walk its stack, and resumes it. */
#ifndef FRAMECHECK_SAMPLE_MONITOR_H
#define FRAMECHECK_SAMPLE_MONITOR_H

#include "methods/sample/targets.h"
#include "methods/shared/answers.h"

typedef struct {
    const sample_post *post;
    uint64_t pc;
    capture_pair answers;
    double paused; /* In seconds. */
} sample;

/* The target may hold the allocator's lock, so all the room is provided beforehand. */
typedef struct {
    const native_request *request;
    sample_post *posts;
    size_t post_count, samples_a_post;
    size_t count;    /* Of the entries that each capture asks for. */
    sample *samples; /* Room for post_count * samples_a_post. */
    uint64_t *room;  /* For twice `count` entries for each of those. */

    atomic_bool ready;    /* Set by the monitor: the target may start. */
    atomic_bool finished; /* Set by the target: it will take no more posts. */
    size_t taken;
    bool lost_signal;
} monitor;

/* Samples and then releases each post in turn. `state` is a monitor. */
void monitor_run(void *state);

/* Sleeps for a moment, while waiting for the other side. */
void monitor_nap(void);

#endif
