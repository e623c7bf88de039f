/* A sitting is one fresh worker that holds one live stack and takes measurements on it.
 *
 * The first thing that goes wrong is remembered in `mishap`. From then on every step does nothing
 * and its figures are NAN, so a caller takes all its steps and looks once. */
#ifndef FRAMECHECK_SITTING_H
#define FRAMECHECK_SITTING_H

#include "isolation/worker.h"
#include "protocol/timing.h"

typedef struct {
    const char *what; /* A sentence; null if all went well. */
    fc_fault fault;   /* If the subject crashed or hung. Anything else is not its fault. */
    size_t captures;  /* How many the process had been asked for by then, at most. */
} mishap;

typedef struct {
    worker *process;
    json_t *reply;   /* The latest. */
    bool in_process; /* False for an interpreter. */
    size_t captures; /* Asked for so far, at most. */
    mishap mishap;
} sitting;

/* The message that asks a worker for `request` on a case. `layout` seeds where its buffers lie. */
json_t *timing_request(const char *request, const fc_call *call, uint64_t layout);

/* Starts the worker and sends it the request, which it takes over. `options` may be null. */
sitting sitting_begin(const subject *which, const worker_options *options, json_t *request);
/* Takes over a message and returns the reply, which lives until the next step. */
const json_t *sitting_send(sitting *self, json_t *message);
const json_t *sitting_step(sitting *self, const char *step, size_t times, bool control);
/* The nanoseconds of one capture in a loop of `times`, the loop's own cost included. */
double sitting_turn(sitting *self, size_t times, bool control);
void sitting_end(sitting *self);

#endif
