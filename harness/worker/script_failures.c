#include "worker/script_failures.h"
#include "core/judge/naming.h"
#include "protocol/records.h"
#include "protocol/wire.h"
#include "support/keep.h"
#include "support/text.h"
#include "worker/outcome.h"

enum { LONGEST_LISTING = 200, SMALL = 16 };

static fc_place place_at(const script_failures *self, size_t index) {
    const stack_source *source = self->methods->source;
    return source->describe(source, self->whole.items[index]);
}

static bool is_on_stack(const script_failures *self, const char *function) {
    for (size_t i = 0; i < self->whole.count; i++)
        if (text_equal(place_at(self, i).name, function))
            return true;
    return false;
}

/* A failure that an outer function has shown too belongs to the stop in that function. */
static fc_place first_site(script_failures *self, const char *key) {
    if (!json_object_get(self->sites, key))
        json_object_set_new_nocheck(self->sites, key, json_array());
    json_t *earlier = json_object_get(self->sites, key);
    for (size_t i = 0; i < json_array_size(earlier); i++) {
        const char *name = json_string_value(json_object_get(json_array_get(earlier, i), "name"));
        if (text_equal(name, self->stop->site.name) || is_on_stack(self, name))
            return record_decode_place(json_array_get(earlier, i));
    }
    json_array_append_new(earlier, record_encode_place(&self->stop->site));
    return self->stop->site;
}

/* Returns the example, or null if its key has one already. `frame` is null for a window. */
static json_t *keep_example(script_failures *self, fc_query query, const fc_outcome *outcome,
                            fc_fault fault, const fc_place *frame) {
    const fc_api *api = &self->methods->vocabulary.apis[query.api];
    const char *sort =
        keep_format("%s %d %s", api->group, outcome->fault, text_join(&self->stop->kinds, " "));
    fc_place site = first_site(self, sort);
    const char *key = keep_format("%s %d %s %s %zu %zu", sort, fault, site.name,
                                  frame ? frame->name : "", fc_min(query.skip, SMALL),
                                  query.count == FC_ALL ? FC_ALL : fc_min(query.count, SMALL));
    if (json_object_get(self->all, key))
        return NULL;
    json_t *encoded = outcome_encode(self->methods->source, outcome, LONGEST_LISTING);
    fc_call call = {"", query.skip, query.count, .api = api->name};
    json_object_set_new(encoded, "call", record_encode_call(&call));
    json_object_set_new(encoded, "site", record_encode_place(frame ? frame : &site));
    json_object_set_new(encoded, "extent", record_encode_extent(&outcome->extent));
    wire_put_string(encoded, "region", site.name);
    wire_put_string(encoded, "stop", self->stop_id);
    wire_put_size(encoded, "fault", fault);
    wire_put_size(encoded, "depth", self->stop->depth);
    wire_put_size(encoded, "is_inside",
                  query.count && query.count < self->whole.count &&
                      query.skip + query.count + 2 < self->whole.count);
    wire_put_strings(encoded, "kinds", &self->stop->kinds);
    json_object_set_new_nocheck(self->all, key, encoded);
    return encoded;
}

/* The hook gives "KIND,KIND NAME" for each of the script's frames. */
static void add_kinds_of(const script_failures *self, size_t index, fc_strings *kinds) {
    const char *name = keep_string(place_at(self, index).name);
    FC_EACH (frame, self->stop->frame_kinds) {
        const char *space = strchr(*frame, ' ');
        fc_strings own = text_split(text_split(*frame, " ").items[0], ",");
        for (size_t i = 0; space && text_equal(space + 1, name) && i < own.count; i++)
            text_list_add_once(kinds, own.items[i]);
    }
}

/* A kind of frame may spoil its neighbour, unless it is wrong itself. */
static void keep_wrong_frames(script_failures *self, fc_query query, const fc_outcome *outcome) {
    const entry_rules *rules = &self->methods->source->rules;
    size_t length = self->whole.count, after_last = 0;
    naming_difference one = {0}, next = {0};
    for (bool more = naming_next_difference(rules, outcome->expected, outcome->actual, &next);
         more;) {
        one = next;
        more = naming_next_difference(rules, outcome->expected, outcome->actual, &next);
        size_t at = fc_min(one.expected_at, length - 1), end = at + fc_max(one.lost, 1);
        fc_strings kinds = {0};
        fc_extent own = {0};
        for (size_t i = at - (at > after_last);
             i < fc_min(length, end + !(more && next.expected_at == end)); i++)
            add_kinds_of(self, i, &kinds);
        after_last = end;
        naming_extend_reach(&own, at, end - at, length);
        fc_fault fault = one.fault != FC_WRONG_FRAME || (one.lost && one.extra) ? one.fault
                         : one.lost                                             ? FC_MISSING_FRAME
                                                                                : FC_EXTRA_FRAME;
        fc_place frame = place_at(self, at);
        frame.name = keep_string(frame.name);
        frame.file = keep_string(frame.file);
        json_t *encoded = keep_example(self, query, outcome, fault, &frame);
        if (encoded) {
            json_object_set_new(encoded, "extent", record_encode_extent(&own));
            wire_put_strings(encoded, "frame_kinds", &kinds);
        }
    }
}

void script_failures_add(script_failures *self, fc_query query, const fc_outcome *outcome) {
    bool is_wrong = fc_fault_is(outcome->fault, FC_CLASS_WRONG_ANSWER), is_whole = !outcome->index;
    if (is_whole) {
        self->whole_is_wrong = is_wrong;
        trace_copy(outcome->expected, &self->whole);
        trace_copy(outcome->actual, &self->whole_answer);
    }
    fc_trace part = trace_window(trace_of(&self->whole_answer), query.skip, query.count);
    if (!outcome->fault || (!is_whole && is_wrong && self->whole_is_wrong &&
                            trace_equals(trace_or_empty(part), trace_or_empty(outcome->actual))))
        return;
    if (is_whole && is_wrong && self->whole.count && outcome->actual.count > 0 &&
        trace_find(outcome->actual, outcome->expected, 0) < 0)
        keep_wrong_frames(self, query, outcome);
    else
        keep_example(self, query, outcome, outcome->fault, NULL);
}
