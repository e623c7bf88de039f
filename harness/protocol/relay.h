/* What passes between the supervisor and a relay, which stands beside a worker on a target.
 *
 * They share only the launcher's standard input and output. The relay passes requests and replies
 * on as they are, and adds reports of its own: the changes to the shared memory, the time that the
 * worker has spent, and how it ended. So the launcher's own death is never taken for the worker's.
 */
#ifndef FRAMECHECK_PROTOCOL_RELAY_H
#define FRAMECHECK_PROTOCOL_RELAY_H

#include "protocol/shared.h"
#include <jansson.h>

#define RELAY_FLAG "--relay"
/* The first message has the worker's environment under this key. One with the next kills it. */
#define RELAY_ENVIRONMENT "relay_environment"
#define RELAY_HALT "relay_halt"

typedef struct {
    double spent; /* As process_meter has it. */
    bool blocked, has_ended;
    int status;
    bool has_reply; /* The next line is a reply. No other line passes for one. */
} relay_report;

/* Tells whether a variable, as NAME=value, takes effect only before a program is loaded. */
bool relay_is_for_loader(const char *variable);

/* Returns a report with what differs between the two, and brings `sent` up to date. */
json_t *relay_encode(relay_report report, const shared_memory *shared, shared_memory *sent);

bool relay_is_report(const json_t *message);
/* Applies a report to our copy of the memory. Returns false if it is garbled. */
bool relay_decode(const json_t *message, relay_report *report, shared_memory *copy);

#endif
