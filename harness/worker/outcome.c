#include "worker/outcome.h"
#include "protocol/records.h"
#include "support/heap.h"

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

json_t *outcome_encode(const stack_source *source, const fc_outcome *outcome, size_t longest) {
    enum { LONGEST_EXCERPT = 64 };
    bool whole = fc_max(trace_length(outcome->expected), trace_length(outcome->actual)) <= longest;
    size_t most = whole ? longest : fc_min(longest, LONGEST_EXCERPT);
    size_t differs = whole ? 0 : trace_agreeing(outcome->expected, outcome->actual);
    size_t first = differs - fc_min(differs, most / 2);
    json_t *encoded = json_object();
    json_object_set_new(encoded, "expected",
                        encode_listing(source, outcome->truth, outcome->expected, first, most));
    if (!fc_fault_is(outcome->fault, FC_CLASS_DEATH))
        json_object_set_new(encoded, "actual",
                            encode_listing(source, outcome->truth, outcome->actual, first, most));
    if (outcome->site)
        json_object_set_new(encoded, "site", record_encode_place(outcome->site));
    wire_put_string(encoded, "detail", outcome->detail);
    wire_put_string(encoded, "hint", outcome->hint);
    wire_put_string(encoded, "output", outcome->output);
    wire_put_string(encoded, "trait", outcome->limit);
    wire_put_size(encoded, "about_whole", outcome->about_whole);
    return encoded;
}
