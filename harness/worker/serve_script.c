/* The requests that follow a user's script, and ask for windows at each new kind of stack. */
#include "platform/linux/descendants.h"
#include "protocol/records.h"
#include "protocol/wire.h"
#include "support/clock.h"
#include "support/keep.h"
#include "support/problem.h"
#include "worker/script_failures.h"
#include "worker/serve.h"

enum {
    THOROUGH_STOPS = 8,   /* At these, every API gets every window. */
    SHARED_QUERIES = 150, /* At a later one, about so many are dealt out among the APIs. */
    EDGE = 24             /* Of a deep stack, only so many skips and counts from each end. */
};

typedef struct {
    size_t api;
    size_t deaths; /* The second in a row counts, since anything may kill a process once. */
} asked_api;

typedef struct {
    fc_driver driver;
    const method_set *methods;
    FC_LIST(asked_api) apis;
    json_t *progress; /* For each signature, how many of the APIs have been asked. */
    fc_strings stop_ids;
    script_failures failures;
    script_stop stop;
    size_t stops, cases, failed, deepest;
    fc_strings troubles;
    /* Of the order in hand. */
    size_t turn;
    query_list queries;
    bool was_ordered, died;
} follower;

static bool next_order(fc_driver *driver, fc_order *order) {
    follower *self = (follower *)driver;
    *order = (fc_order){FC_ASK, self->queries.items, .query_count = self->queries.count};
    return (self->was_ordered = !self->was_ordered);
}

static void answered(fc_driver *driver, const fc_outcome *outcome) {
    follower *self = (follower *)driver;
    if (self->died)
        return;
    self->died = fc_fault_is(outcome->fault, FC_CLASS_DEATH);
    if (self->died && ++self->apis.items[self->turn].deaths < 2)
        return;
    self->cases++;
    self->failed += outcome->fault != FC_NO_FAULT;
    script_failures_add(&self->failures, self->queries.items[outcome->index], outcome);
}

static bool is_near_an_end(size_t number, size_t depth) {
    return number < EDGE || number + EDGE > depth;
}

/* Each skip with a count of 1, 2 and all, and each count with a skip of 0 and 1. The windows are
 * dealt out by turns, and the first API takes every skip once besides. */
static void choose_windows(follower *self, size_t api) {
    const fc_api *about = &self->methods->vocabulary.apis[api];
    size_t all = 5 * fc_min(self->stop.depth + 2, 2 * (size_t)EDGE),
           dealt = self->stops + self->turn;
    size_t stride = about->few_windows              ? all / 2
                    : self->stops <= THOROUGH_STOPS ? 1
                                                    : all * self->apis.count / SHARED_QUERIES;
    stride = stride % 5 ? stride : stride + 1; /* Or it would get one sort of window only. */
    self->queries.count = 0;
    PUSH(self->queries, ((fc_query){0, FC_ALL, api}));
    for (size_t n = 0; n <= self->stop.depth + 1; n++) {
        const fc_query windows[] = {
            {n, 1, api}, {n, 2, api}, {n + 1, FC_ALL, api}, {0, n, api}, {1, n, api}};
        for (size_t i = 0; i < FC_COUNT(windows) && is_near_an_end(n, self->stop.depth); i++)
            if (dealt++ % stride == 0 || (!self->turn && !i))
                PUSH(self->queries, windows[i]);
    }
}

/* A copy that dies is followed by another, which goes on with the same API or the next. */
static void ask_at_stop(follower *self) {
    const json_t *earlier = json_object_get(self->progress, self->stop.signature);
    self->stops += !earlier;
    self->deepest = fc_max(self->deepest, self->stop.depth);
    self->failures.stop_id = keep_format("%zu %zu %s %s", self->stops, self->stop.depth,
                                         self->stop.signature, self->stop.site.name);
    KEEP_PUSH(self->stop_ids, self->failures.stop_id);
    for (self->turn = (size_t)json_integer_value(earlier); self->turn < self->apis.count;
         self->turn++) {
        asked_api *one = &self->apis.items[self->turn];
        fc_problem problem;
        self->was_ordered = self->died = self->failures.whole_is_wrong = false;
        if (one->deaths > 1)
            continue;
        choose_windows(self, one->api);
        bool fine = methods_ask(self->methods, one->api, &(fc_shape){0}, &self->driver, &problem);
        if (!fine && !self->died)
            text_list_add_once(&self->troubles, keep_string(problem.message));
        if (!fine || self->died)
            break;
        one->deaths = 0;
    }
    json_object_set_new_nocheck(self->progress, self->stop.signature,
                                json_integer((json_int_t)self->turn));
}

static json_t *encode_result(const follower *self, bool was_stopped) {
    json_t *reply = json_pack("{s:o}", "failures", self->failures.all);
    size_t unfinished = 0, dead = 0;
    const char *signature = NULL;
    json_t *turn = NULL;
    json_object_foreach (self->progress, signature, turn)
        unfinished += (size_t)json_integer_value(turn) < self->apis.count;
    FC_EACH (one, self->apis)
        dead += one->deaths > 1;
    wire_put_size(reply, "stops", self->stops);
    wire_put_size(reply, "cases", self->cases);
    wire_put_size(reply, "failed", self->failed);
    wire_put_size(reply, "deepest", self->deepest);
    wire_put_size(reply, "unfinished", unfinished);
    wire_put_size(reply, "dead_apis", dead);
    wire_put_size(reply, "was_stopped", was_stopped);
    wire_put_strings(reply, "stop_ids", &self->stop_ids);
    wire_put_strings(reply, "troubles", &self->troubles);
    return reply;
}

json_t *serve_prepare_script(worker_session *session, const json_t *request, fc_problem *problem) {
    (void)request;
    stack_source *source = session->methods.source;
    fc_strings environment = {0}, apis = {0};
    if (!source->follower) {
        problem_refuse(problem, "a script cannot be followed in %s", source->vocabulary.family);
        return NULL;
    }
    if (!source->follower->prepare(source, &environment, problem))
        return NULL;
    for (size_t api = 0; api < source->vocabulary.api_count; api++)
        if (source->follower->can_ask(source, api))
            KEEP_PUSH(apis, source->vocabulary.apis[api].name);
    json_t *reply = json_object();
    wire_put_strings(reply, "environment", &environment);
    wire_put_strings(reply, "apis", &apis);
    return reply;
}

json_t *serve_script(worker_session *session, const json_t *request, fc_problem *problem) {
    (void)problem;
    stack_source *source = session->methods.source;
    follower self = {{.next = next_order, .answered = answered, .activity = session->activity},
                     &session->methods,
                     .progress = json_object(),
                     .failures = {&session->methods, &self.stop, json_object(), json_object()}};
    fc_strings names = wire_get_strings(request, "apis");
    for (size_t api = 0; api < source->vocabulary.api_count; api++)
        if (text_list_contains(&names, source->vocabulary.apis[api].name))
            KEEP_PUSH(self.apis, (asked_api){.api = api});
    pid_t script = (pid_t)wire_get_size(request, "pid");
    double allowed = 1e-3 * (double)wire_get_size(request, "milliseconds");
    double began = clock_wall_seconds();
    bool is_late = false;
    for (bool goes_on = true; goes_on && !is_late;) {
        session->activity->beat = session->activity->beat + 2; /* The script may take any time. */
        char state = descendants_status(script, script).state;
        goes_on = state && state != 'Z';
        is_late = goes_on && allowed > 0 && clock_wall_seconds() - began > allowed;
        if (!source->follower->await_stop(source, &self.stop))
            continue;
        if (self.stop.trouble)
            text_list_add_once(&self.troubles, self.stop.trouble);
        else
            ask_at_stop(&self);
        source->follower->leave(source);
        goes_on = true;
    }
    json_t *reply = encode_result(&self, is_late);
    json_decref(self.progress);
    json_decref(self.failures.sites);
    free(self.queries.items);
    return reply;
}
