/* What a thread does while it is sampled. Each target stays in one place, so verdicts repeat. */
#ifndef FRAMECHECK_SAMPLE_TARGETS_H
#define FRAMECHECK_SAMPLE_TARGETS_H

#include "framecheck/basics.h"
#include <stdatomic.h>
#include <sys/types.h>

/* Shared by the target and its monitor. */
typedef struct {
    _Atomic pid_t thread; /* Set when the target is in place. */
    atomic_bool released;
    uint64_t spinner_return; /* Where the spinning function returns to; 0 if the target blocks. */
    int wake_up[2];          /* The pipe on which it blocks. */
} sample_post;

/* Returns once it is released. False if it could not take its place. */
typedef bool sample_target(sample_post *post);

sample_target target_spin, target_block, target_hold_allocator_lock, target_hold_loader_lock;

/* Runs threads one after another. Each takes the next post as it starts, and another as it exits.
 */
enum { START_AND_EXIT_POSTS = 40 };
sample_target target_start_and_exit;

/* The monitor's side. It prepares before the target starts. */
void targets_prepare_monitor(void);
void targets_release(sample_post *post);

#endif
