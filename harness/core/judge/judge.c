#include "core/judge/judge.h"

judge judge_begin(fc_driver *driver, const fc_vocabulary *vocabulary, const entry_rules *rules,
                  const fc_traits *traits) {
    return (judge){driver,
                   {.rules = rules, .traits = traits},
                   .repeats = {.driver = driver, .apis = vocabulary->apis}};
}

void judge_end(judge *self) {
    repeats_end_order(&self->repeats);
    expectation_free(&self->expected);
}

bool judge_next_order(judge *self, fc_order *order) {
    repeats_end_order(&self->repeats);
    bool more = self->driver->next(self->driver, order);
    if (more)
        self->repeats.order = *order;
    return more;
}

void judge_by_truth(judge *self, fc_truth truth) {
    expectation_of_truth(&self->expected, truth);
}

void judge_by_trace(judge *self, fc_trace whole) {
    expectation_of_trace(&self->expected, whole);
}

bool judge_needs_whole(const judge *self, const fc_answer *answer) {
    return expectation_needs_whole(&self->expected, answer);
}

bool judge_take_whole(judge *self, const fc_answer *whole) {
    expectation_take_whole(&self->expected, whole);
    return !self->expected.whole_outcome.fault;
}

void judge_answer(judge *self, const fc_answer *answer) {
    if (expectation_is_met_exactly(&self->expected, answer)) {
        self->right.index = answer->index;
        self->right.expected.count = self->right.actual.count = answer->trace.count;
        self->right.expected.entries = self->right.actual.entries = answer->trace.entries;
        self->driver->answered(self->driver, &self->right);
        return;
    }
    fc_outcome outcome = expectation_compare(&self->expected, answer);
    outcome.index = answer->index;
    repeats_offer(&self->repeats, &self->expected, answer, &outcome);
}

void judge_without_answer(judge *self, size_t index) {
    fc_outcome outcome = self->expected.whole_outcome;
    outcome.index = index;
    outcome.about_whole = true;
    repeats_offer(&self->repeats, &self->expected, &(fc_answer){.index = index}, &outcome);
}

judge_verdict judge_sample(judge *self, const fc_answer *whole) {
    fc_query asked = self->repeats.order.queries[whole->index];
    fc_outcome outcome = expectation_compare(&self->expected, whole);
    outcome.index = whole->index;
    outcome.about_whole = asked.skip || asked.count != FC_ALL;
    if (outcome.fault && !whole->fault && whole->excuse)
        outcome.limit = whole->excuse;
    if (whole->is_by_chance) {
        outcome.extent = (fc_extent){0};
        outcome.hint = NULL;
    }
    self->driver->answered(self->driver, &outcome);
    return !outcome.fault ? JUDGED_RIGHT : outcome.limit ? JUDGED_EXCUSED : JUDGED_WRONG;
}

fc_outcome judge_capture(judge *self, const fc_answer *whole, const fc_answer *window) {
    fc_outcome outcome = expectation_compare(&self->expected, whole);
    outcome.about_whole = window != NULL;
    if (window && (!outcome.fault || outcome.limit)) {
        bool retakes = expectation_is_whole(&self->expected, window->window);
        fc_outcome partial = expectation_compare(&self->expected, window);
        if (retakes || (partial.fault && !partial.limit))
            outcome = partial;
    }
    outcome.extent = (fc_extent){0};
    outcome.index = whole->index;
    repeats_offer_capture(&self->repeats, &outcome);
    return outcome;
}

void judge_observed(judge *self, const fc_outcome *observed) {
    repeats_offer_capture(&self->repeats, observed);
}

bool judge_has_fault(const judge *self) {
    return self->repeats.faults_reported;
}

void judge_end_captures(judge *self, size_t index, fc_extent extent) {
    repeats_end_captures(&self->repeats, index, extent);
}
