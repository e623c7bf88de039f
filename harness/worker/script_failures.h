/* Keeping one example of each distinct failure in a user's script.
 *
 * A whole backtrace fails once for each frame that is wrong. A window fails by its skip and count,
 * unless it is merely a part of a whole backtrace that is wrong. */
#ifndef FRAMECHECK_WORKER_SCRIPT_FAILURES_H
#define FRAMECHECK_WORKER_SCRIPT_FAILURES_H

#include "methods/methods.h"
#include <jansson.h>

/* Set the first three members, and leave the rest zero. */
typedef struct {
    const method_set *methods;
    const script_stop *stop;
    json_t *all;   /* The examples, by their keys. */
    json_t *sites; /* For each API, fault and set of kinds: the stops at which it first showed. */
    const char *stop_id; /* Equal in two runs only if they were asked the same there. */
    /* Of the order in hand, whose first outcome is that of the whole backtrace. */
    bool whole_is_wrong;
    trace_buffer whole, whole_answer;
} script_failures;

void script_failures_add(script_failures *self, fc_query query, const fc_outcome *outcome);

#endif
