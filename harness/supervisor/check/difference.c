#include "supervisor/check/difference.h"
#include "core/shapes/shapes.h"
#include "supervisor/check/probe.h"
#include "support/keep.h"
#include "support/problem.h"
#include "support/text.h"

static double timeout_for(const subject *which, const char *source) {
    fc_shape shape = {0};
    fc_problem problem;
    bool parsed = shape_parse(&which->vocabulary, source, &shape, &problem);
    free(shape.items);
    return probe_timeout(&which->vocabulary, parsed ? shape.count : 0);
}

fc_difference difference_at(const subject_list *subjects, fc_call call, fc_results *results) {
    fc_difference made = {.call = call};
    bool truth_is_whole = false;
    FC_EACH (each, *subjects) {
        const subject *which = *each;
        if (which->unavailable)
            continue;
        probe_result result = probe_run(&(probe_request){
            which, call, .timeout = timeout_for(which, call.shape), .describe = true});
        if (!result.answered) {
            KEEP_PUSH(results->gaps,
                      keep_format("%s gave no answer: %s", which->name,
                                  result.trouble ? result.trouble : "it cannot take this query"));
            continue;
        }
        /* A native truth has gaps, which only a right answer fills in. */
        if (!truth_is_whole && (!result.fault || !made.truth.present))
            made.truth = result.finding.expected;
        truth_is_whole |= !result.fault;
        KEEP_PUSH(made.columns,
                  (fc_column){which->name, result.faults ? fc_fault_name(result.fault) : NULL,
                              result.finding.actual, result.faults ? NULL : result.finding.trait});
    }
    return made;
}

static bool same_answer(const fc_column *a, const fc_column *b) {
    const fc_listing *left = &a->answer, *right = &b->answer;
    if (!a->fault || !text_equal(a->fault, b->fault))
        return text_equal(a->fault, b->fault);
    if (left->past_end != right->past_end || left->places.count != right->places.count)
        return false;
    for (size_t i = 0; i < left->places.count; i++) {
        const fc_place *one = &left->places.items[i], *other = &right->places.items[i];
        if (!text_equal(one->name, other->name) || one->line != other->line)
            return false;
    }
    return true;
}

bool difference_shows(const fc_difference *of) {
    FC_EACH (column, of->columns)
        if (!same_answer(column, of->columns.items))
            return true;
    return false;
}
