/* The supervisor's side of protocol/relay.h: a worker that a launcher has started on a target. */
#ifndef FRAMECHECK_ISOLATION_REMOTE_H
#define FRAMECHECK_ISOLATION_REMOTE_H

#include "platform/linux/process.h"
#include "protocol/shared.h"
#include <jansson.h>

typedef struct remote_worker remote_worker;

/* The relay's reports are read from the socket, and keep `copy` up to date. */
remote_worker *remote_new(int socket, shared_memory *copy);
/* Null is allowed. */
void remote_free(remote_worker *self);

/* Reads what has come. Returns false once the worker has ended, or the launcher has failed. */
bool remote_read(remote_worker *self);
/* Returns the worker's next reply, or null if none has come. */
json_t *remote_take_reply(remote_worker *self);

/* Does as process_meter_read, by the latest report. */
double remote_read_meter(remote_worker *self, process_meter *meter);
/* Tells whether reports have stopped. Call it every few milliseconds while a reply is awaited. */
bool remote_is_silent(remote_worker *self);

/* Has the worker killed, and waits a little for its last report. */
void remote_halt(remote_worker *self);
/* Takes the launcher's wait status. Returns what the launcher did wrong, in kept memory; or else
 * null, with the worker's status in its place. */
const char *remote_explain_end(const remote_worker *self, int *status);

#endif
