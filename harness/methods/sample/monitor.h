/* The thread that stops a target, has the subject walk its stack, and resumes it. */
#ifndef FRAMECHECK_SAMPLE_MONITOR_H
#define FRAMECHECK_SAMPLE_MONITOR_H

#include "methods/sample/targets.h"
#include "methods/shared/score.h"
#include "platform/linux/sampler.h"

typedef struct {
    const sample_post *post;
    uint64_t pc;
    capture_pair answers;
    double paused; /* In seconds. */
} sample;

typedef struct monitor monitor;

/* What the monitor's thread does with a target that has taken its post. */
typedef void monitor_work(monitor *self, const sample_post *post);

/* The target may hold the allocator's lock, so all the room is provided beforehand. */
struct monitor {
    const method_request *request;
    monitor_work *work;
    fc_truth_list truth;
    sample_post *posts;
    size_t post_count, samples_a_post;
    size_t count;    /* Of the entries that each capture asks for. */
    sample *samples; /* Room for post_count * samples_a_post. */
    uint64_t *room;  /* For twice `count` entries for each of those. */

    atomic_bool ready;    /* Set by the monitor: the target may start. */
    atomic_bool finished; /* Set by the target: it will take no more posts. */
    size_t taken;
    bool lost_signal;
};

/* Works on each post in turn, and then releases it. `state` is a monitor. */
void monitor_run(void *state);

/* Takes `samples_a_post` samples, and judges none of them. */
monitor_work monitor_take_samples;

/* Stops the target where it is meant to be. Returns false, and sets `lost_signal`, if it would not
 * stop. The caller resumes it. */
bool monitor_stop_target(monitor *self, const sample_post *post, suspension *stop);

/* Returns the truth for a target that was stopped at `pc`. It is valid until the next call. */
fc_truth monitor_truth(monitor *self, const sample_post *post, uint64_t pc);

/* Sleeps for a moment, while waiting for the other side. */
void monitor_nap(void);

#endif
