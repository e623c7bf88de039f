#include "timing/sitting.h"
#include "support/memory.h"

json_t *timing_request(const char *request, const fc_call *call, uint64_t layout) {
    json_t *message = encode_call(call);
    put_string(message, "request", request);
    put_size(message, "layout", layout);
    return message;
}

sitting sitting_begin(const subject *which, const worker_options *options, json_t *request) {
    fc_problem problem;
    sitting self = {.process = worker_start(which, options, &problem)};
    if (!self.process)
        self.mishap.what = keep_string(problem.message);
    const json_t *ready = sitting_send(&self, request);
    self.in_process = json_is_true(json_object_get(ready, "in_process"));
    return self;
}

static mishap mishap_in(const worker_reply *reply) {
    if (reply->status == WORKER_TROUBLE)
        return (mishap){.what = keep_string(reply->trouble.message)};
    if (reply->status == WORKER_DIED)
        return (mishap){reply->detail ? reply->detail : fc_fault_name(reply->fault), reply->fault,
                        0};
    return (mishap){.what = get_string(reply->message, "failure")};
}

const json_t *sitting_send(sitting *self, json_t *message) {
    json_decref(self->reply);
    self->reply = NULL;
    if (self->mishap.what) {
        json_decref(message);
        return NULL;
    }
    worker_reply reply = worker_call(self->process, message, TIMING_PATIENCE);
    self->mishap = mishap_in(&reply);
    self->mishap.captures = self->captures;
    return self->reply = reply.message;
}

const json_t *sitting_step(sitting *self, const char *step, size_t times, bool control) {
    self->captures += control ? 0 : times;
    return sitting_send(self, json_pack("{ss sI sb}", "step", step, "times", (json_int_t)times,
                                        "control", control));
}

double sitting_turn(sitting *self, size_t times, bool control) {
    self->captures += control ? 0 : warm_up_captures(times);
    double ns = figure_at(sitting_step(self, "turn", times, control), "ns");
    if (isnan(ns) && !self->mishap.what)
        self->mishap.what = "the family gave no time for this query";
    return ns / (double)times;
}

void sitting_end(sitting *self) {
    worker_stop(self->process);
    json_decref(self->reply);
    self->process = NULL;
    self->reply = NULL;
}
