/* The registers of a stuck or crashed thread, left in shared memory for the supervisor to walk. */
#ifndef FRAMECHECK_PROTOCOL_SNAPSHOT_H
#define FRAMECHECK_PROTOCOL_SNAPSHOT_H

#include "framecheck/basics.h"
#include <signal.h>
#include <stdatomic.h>

/* Sent to the worker's main thread, which then stops the thread that is in the subject. */
#define MONITOR_SIGNAL (SIGRTMIN + 7)

enum {
    SNAPSHOT_UNWANTED,
    SNAPSHOT_WANTED,
    SNAPSHOT_TAKEN,  /* The thread waits until the supervisor sets SNAPSHOT_UNWANTED. */
    SNAPSHOT_REFUSED /* The thread has SIGPROF blocked. */
};

typedef struct {
    atomic_int stage;
    uint64_t pc;
    uint64_t registers[32]; /* By their DWARF numbers. */
    size_t register_count;
} snapshot;

#endif
