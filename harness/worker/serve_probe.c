/* The request that makes a few given calls in order, and reports on the last. */
#include "core/shapes/shapes.h"
#include "core/shapes/vocabulary.h"
#include "protocol/records.h"
#include "protocol/wire.h"
#include "support/keep.h"
#include "support/problem.h"
#include "worker/hang_monitor.h"
#include "worker/serve.h"

/* A longer backtrace is reported as EXCERPT entries around the first difference. */
enum { LONGEST_LISTING = 100000, EXCERPT = 64, CALLS_AN_ORDER = 4096 };

typedef struct {
    fc_driver driver;
    const worker_session *session;
    fc_calls calls;
    size_t next_call, repeats_made;
    const char *shape; /* Of the stack that stands, */
    size_t method;     /* and how it is being asked. */
    query_list queries;
    size_t calls_before; /* This order. */
    size_t last;         /* The number of the last call of all. */
    bool describe;
    fc_fault wanted, described;
    bool wants_limit;
    uint32_t faults, limits;
    json_t *reply;
    json_t *every; /* In the reply, if the outcomes of the earlier calls are wanted too. */
} probe_driver;

/* read_calls has made sure that the API exists. */
static fc_query query_of(const probe_driver *self, const fc_call *call) {
    fc_query query = {.skip = call->skip, .count = call->count};
    fc_problem ruled_out;
    vocabulary_find_api(&self->session->methods.vocabulary, call->api, &query.api, &ruled_out);
    return query;
}

/* Neighbouring calls with one shape and method are made on one stack, as they were in their batch.
 */
static bool next_order(fc_driver *driver, fc_order *order) {
    probe_driver *self = (probe_driver *)driver;
    self->calls_before += self->queries.count;
    worker_shared->trial = self->calls_before;
    self->queries.count = 0;
    while (self->next_call < self->calls.count && self->queries.count < CALLS_AN_ORDER) {
        const fc_call *call = &self->calls.items[self->next_call];
        fc_query query = query_of(self, call);
        if (call->shape != self->shape ||
            self->session->methods.vocabulary.apis[query.api].method != self->method)
            break;
        PUSH(self->queries, query);
        if (++self->repeats_made >= call->times) {
            self->next_call++;
            self->repeats_made = 0;
        }
    }
    *order = (fc_order){FC_ASK, self->queries.items, .query_count = self->queries.count};
    return self->queries.count > 0;
}

static bool is_interrupted(const trace_buffer *interrupted, uint64_t word) {
    FC_EACH (each, *interrupted)
        if (*each == word)
            return true;
    return false;
}

static json_t *encode_listing(const stack_source *source, fc_truth truth, fc_trace trace,
                              size_t first, size_t most) {
    trace_buffer interrupted = {0};
    for (size_t i = 0; i < truth.count; i++)
        if (truth.entries[i].flags & FC_INTERRUPTED)
            PUSH(interrupted, truth.entries[i].word);
    size_t length = trace_length(trace);
    json_t *listing = json_object(), *places = json_array();
    for (size_t i = first; i < fc_min(length, first + most); i++) {
        fc_place place = source->describe(source, trace.entries[i]);
        place.is_instruction = is_interrupted(&interrupted, trace.entries[i]);
        json_array_append_new(places, record_encode_place(&place));
    }
    wire_put_size(listing, "past_end", trace.count < 0);
    wire_put_size(listing, "length", length);
    wire_put_size(listing, "first", fc_min(first, length));
    json_object_set_new(listing, "places", places);
    free(interrupted.items);
    return listing;
}

static json_t *encode_outcome(const stack_source *source, const fc_outcome *outcome) {
    bool whole =
        outcome->expected.count <= LONGEST_LISTING && outcome->actual.count <= LONGEST_LISTING;
    size_t differs = whole ? 0 : trace_agreeing(outcome->expected, outcome->actual);
    size_t first = differs - fc_min(differs, EXCERPT / 2), most = whole ? LONGEST_LISTING : EXCERPT;
    json_t *encoded = json_object();
    json_object_set_new(encoded, "expected",
                        encode_listing(source, outcome->truth, outcome->expected, first, most));
    if (!fc_fault_is(outcome->fault, FC_CLASS_DEATH))
        json_object_set_new(encoded, "actual",
                            encode_listing(source, outcome->truth, outcome->actual, first, most));
    wire_put_string(encoded, "detail", outcome->detail);
    wire_put_string(encoded, "hint", outcome->hint);
    wire_put_string(encoded, "output", outcome->output);
    wire_put_string(encoded, "trait", outcome->limit);
    wire_put_size(encoded, "about_whole", outcome->about_whole);
    return encoded;
}

static void answered(fc_driver *driver, const fc_outcome *outcome) {
    probe_driver *self = (probe_driver *)driver;
    const stack_source *source = self->session->methods.source;
    size_t number = self->calls_before + outcome->index;
    if (outcome->fault && outcome->fault == self->wanted &&
        !wire_get_size(self->reply, "first_wrong"))
        wire_put_size(self->reply, "first_wrong", number + 1);
    if (self->every) {
        json_t *encoded = encode_outcome(source, outcome);
        wire_put_size(encoded, "fault", outcome->fault);
        json_array_append_new(self->every, encoded);
    }
    if (number != self->last)
        return;
    bool first = !wire_get_size(self->reply, "answered");
    wire_put_size(self->reply, "answered", true);
    if (outcome->fault)
        *(outcome->limit ? &self->limits : &self->faults) |= fc_fault_bit(outcome->fault);
    bool wanted = outcome->fault == self->wanted && (outcome->limit != NULL) == self->wants_limit;
    if (!first && self->described && !wanted)
        return;
    self->described = outcome->fault;
    wire_put_size(self->reply, "loss_place", outcome->loss.place);
    wire_put_size(self->reply, "loss_frame", outcome->loss.frame);
    if (self->describe)
        json_object_set_new(self->reply, "outcome", encode_outcome(source, outcome));
}

static void caught(fc_driver *driver, fc_fault fault, const void *context) {
    if (fault == ((probe_driver *)driver)->wanted)
        hang_monitor_show(context);
}

/* Equal shapes in a row get one pointer, which is how next_order tells them. */
static bool read_calls(probe_driver *self, const json_t *list, fc_problem *problem) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        fc_call call = record_decode_call(json_array_get(list, i));
        size_t api = 0;
        if (!vocabulary_find_api(&self->session->methods.vocabulary, call.api, &api, problem))
            return false;
        if (i && text_equal(call.shape, self->calls.items[i - 1].shape))
            call.shape = self->calls.items[i - 1].shape;
        self->last += fc_max(call.times, 1);
        KEEP_PUSH(self->calls, call);
    }
    self->last--;
    return true;
}

static void add_program(probe_driver *self, const fc_shape *shape) {
    stack_source *source = self->session->methods.source;
    fc_query query = query_of(self, &self->calls.items[self->calls.count - 1]);
    char *program = source->program(source, shape, query);
    wire_put_string(self->reply, "program", program);
    free(program);
}

static bool make_calls(probe_driver *self, fc_problem *problem) {
    const method_set *methods = &self->session->methods;
    fc_shape shape = {0};
    bool fine = true;
    while (fine && self->next_call < self->calls.count) {
        const fc_call *first = &self->calls.items[self->next_call];
        size_t api = query_of(self, first).api;
        self->shape = first->shape;
        self->method = methods->vocabulary.apis[api].method;
        fine = shape_parse(&methods->vocabulary, self->shape, &shape, problem) &&
               methods_ask(methods, api, &shape, &self->driver, problem);
    }
    if (fine && self->describe && self->described && methods->source->program)
        add_program(self, &shape);
    free(shape.items);
    return fine;
}

json_t *serve_probe(worker_session *session, const json_t *request, fc_problem *problem) {
    probe_driver self = {.driver = {.next = next_order,
                                    .answered = answered,
                                    .caught = caught,
                                    .activity = session->activity},
                         .session = session,
                         .describe = wire_get_size(request, "describe"),
                         .wanted = (fc_fault)wire_get_size(request, "wanted"),
                         .wants_limit = wire_get_size(request, "wants_limit"),
                         .reply = json_object()};
    if (wire_get_size(request, "every"))
        json_object_set_new(self.reply, "every", self.every = json_array());
    bool fine =
        read_calls(&self, json_object_get(request, "calls"), problem) && make_calls(&self, problem);
    free(self.queries.items);
    if (!fine) {
        json_decref(self.reply);
        return NULL;
    }
    wire_put_size(self.reply, "faults", self.faults);
    wire_put_size(self.reply, "limits", self.limits);
    wire_put_size(self.reply, "fault", self.described);
    return self.reply;
}
