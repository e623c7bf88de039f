/* Messages between supervisor and worker: one JSON object a line. Both ends are of one build, so
 * nothing here is validated or versioned. Decoded strings and lists are in kept memory. */
#ifndef FRAMECHECK_WIRE_H
#define FRAMECHECK_WIRE_H

#include "framecheck/results.h"
#include "generate/plan.h"
#include "support/text.h"
#include <jansson.h>

/* Takes over the message. False if the other end has gone. */
bool wire_send(int socket, json_t *message);
/* Reads once from the socket into `pending`. False at the end. */
bool wire_read(int socket, text *pending);
/* Takes a whole message out of `pending`, or returns null if there is none yet. */
json_t *wire_take(text *pending);

/* Strings may hold any bytes, as paths do, and may be null. Sizes keep all 64 bits. */
void put_string(json_t *object, const char *key, const char *value);
void put_size(json_t *object, const char *key, size_t value);
void put_strings(json_t *object, const char *key, const fc_strings *values);
const char *get_string(const json_t *object, const char *key);
size_t get_size(const json_t *object, const char *key);
fc_strings get_strings(const json_t *object, const char *key);

json_t *encode_vocabulary(const fc_vocabulary *of);
fc_vocabulary decode_vocabulary(const json_t *encoded);
json_t *encode_plan_settings(const plan_settings *of);
plan_settings decode_plan_settings(const json_t *encoded);
json_t *encode_call(const fc_call *call);
fc_call decode_call(const json_t *encoded);
json_t *encode_place(const fc_place *place);
fc_place decode_place(const json_t *encoded);
json_t *encode_figure(const fc_figure *of);
fc_figure decode_figure(const json_t *encoded);

#endif
