#include "supervisor/gate/plan.h"
#include "core/shapes/vocabulary.h"
#include "supervisor/timing/omission.h"
#include "support/keep.h"
#include "support/problem.h"
#include "support/text.h"

typedef struct {
    const subject *base, *head;
    fc_results *results;
    gate_plan plan;
} planner;

static bool can_time(const subject *which, const char *name) {
    size_t api = 0;
    fc_problem unknown;
    return vocabulary_find_api(&which->vocabulary, name, &api, &unknown) &&
           which->vocabulary.apis[api].can_be_timed && !which->vocabulary.apis[api].unavailable;
}

static void omit_method(const planner *self, const char *name) {
    omission_add(self->results, self->head, keep_format("timing of %s", name),
                 keep_format("%s was not timed, as its method cannot be.", name));
}

static series_set series_for(const planner *self, const timing_pins *pins) {
    series_set planned;
    fc_problem problem;
    if (!series_plan(self->head, pins, false, &planned, &problem))
        problem_exit_with(&problem);
    return planned;
}

/* A further method gets fewer cases: no middle window, and no deeper stacks than it is checked on.
 */
static void add_further_api(planner *self, timing_pins pins, const fc_api *api, double threshold) {
    pins.api = api->name;
    series_set planned = series_for(self, &pins);
    for (series *each = planned.items; each < planned.items + planned.count; each++) {
        while (each->count > 1 && each->cases[each->count - 1].depth > api->own.deepest)
            each->count--;
        if (!text_equal(each->window, "middle"))
            KEEP_PUSH(self->plan, (gate_wanted_series){*each, threshold});
    }
}

/* Returns the first API of a method that can be timed, or null. */
static const fc_api *timed_api_of(const fc_vocabulary *vocabulary, size_t method) {
    for (const fc_api *api = vocabulary->apis; api < vocabulary->apis + vocabulary->api_count;
         api++)
        if (api->method == method && api->can_be_timed)
            return api;
    return NULL;
}

static void add_further_methods(planner *self, timing_pins pins, double threshold) {
    const fc_vocabulary *vocabulary = &self->head->vocabulary;
    for (size_t method = 0; method < vocabulary->method_count; method++) {
        const fc_api *api = timed_api_of(vocabulary, method);
        if (!api || method == vocabulary->apis[0].method)
            continue;
        bool in_base = can_time(self->base, api->name), in_head = can_time(self->head, api->name);
        if (in_base && in_head)
            add_further_api(self, pins, api, threshold);
        else if (in_base || in_head)
            omission_add(self->results, self->head, keep_format("timing of %s", api->name),
                         keep_format("%s was not timed, as only %s has it.", api->name,
                                     in_base ? "base" : "head"));
    }
}

static void omit_other_apis(const planner *self) {
    const fc_vocabulary *vocabulary = &self->head->vocabulary;
    const fc_api *first = vocabulary->apis;
    for (const fc_api *api = first + 1; api < first + vocabulary->api_count; api++)
        if (api->method == first->method && !api->unavailable)
            omission_add(self->results, self->head,
                         keep_format("timing of APIs other than %s", first->name), NULL);
}

static void add_case(planner *self, const gate_case *wanted, gate_threshold general) {
    const fc_vocabulary *vocabulary = &self->head->vocabulary;
    size_t api = 0;
    fc_problem problem;
    if (!vocabulary_find_api(vocabulary, wanted->pins.api, &api, &problem))
        problem_exit_with(&problem);
    if (!vocabulary->apis[api].can_be_timed) {
        omit_method(self, vocabulary->apis[api].name);
        return;
    }
    gate_threshold chosen = wanted->threshold.given ? wanted->threshold : general;
    double threshold = chosen.given ? chosen.fraction : regime_of(self->head)->usual_threshold;
    series_set planned = series_for(self, &wanted->pins);
    for (size_t i = 0; i < planned.count; i++)
        KEEP_PUSH(self->plan, (gate_wanted_series){planned.items[i], threshold});
    if (!wanted->pins.api)
        add_further_methods(self, wanted->pins, threshold);
}

gate_plan gate_plan_make(const subject *base, const subject *head, const gate_settings *settings,
                         const fc_strings *flags, fc_results *results) {
    planner self = {base, head, .results = results};
    bool names_an_api = false;
    FC_EACH (wanted, settings->cases) {
        add_case(&self, wanted, settings->threshold);
        names_an_api |= wanted->pins.api != NULL;
    }
    if (settings->cases.count == 0)
        add_case(&self, &(gate_case){0}, settings->threshold);
    if (!names_an_api)
        omit_other_apis(&self);
    const fc_vocabulary *vocabulary = &head->vocabulary;
    for (size_t i = 0; i < vocabulary->method_count; i++)
        if (text_list_contains(flags, vocabulary->methods[i].flag) && !timed_api_of(vocabulary, i))
            omit_method(&self, vocabulary->methods[i].name);
    return self.plan;
}
