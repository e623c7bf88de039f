#include "supervisor/gate/verdicts.h"
#include "supervisor/gate/paired.h"
#include "support/keep.h"
#include "support/text.h"

static fc_comparison blank_comparison(const gate_run *run, const comparison *one,
                                      const char *metric) {
    return (fc_comparison){.base = run->subjects[BASE]->name,
                           .head = run->subjects[HEAD]->name,
                           .call = one->place.call,
                           .depth = one->place.depth,
                           .metric = metric,
                           .verdict = "inconclusive",
                           .ratio = NAN,
                           .ratio_low = NAN,
                           .ratio_high = NAN,
                           .threshold = NAN,
                           .base_value = NAN,
                           .head_value = NAN};
}

static void set_ratio(fc_comparison *row, estimate ratio) {
    row->ratio = ratio.middle;
    if (isfinite(ratio.low) && isfinite(ratio.high)) {
        row->ratio_low = ratio.low;
        row->ratio_high = ratio.high;
    }
}

/* Why a comparison could not run, unless a fault of one side is why. */
static const char *obstacle_of(const comparison *one) {
    for (size_t side = 0; side < SIDES; side++) {
        const timing_error *met = &one->preflights[side].error;
        if (met->what && !met->fault)
            return keep_format("%s could not run: %s", comparison_side_name(side), met->what);
    }
    return one->obstacle;
}

static const char *answer_words(const preflight *found) {
    const char *how = found->excused ? "at a declared limit" : "wrong";
    return found->fault ? keep_format("%s (%s)", how, fc_fault_name(found->fault)) : "right";
}

static void note_wrong_answers(const comparison *one, fc_results *results) {
    text_list_add_once(
        &results->notes,
        keep_format("Costs for the window '%s' were not compared where base is %s and head is %s.",
                    one->window, answer_words(&one->preflights[BASE]),
                    answer_words(&one->preflights[HEAD])));
}

static const char *cost_detail(const comparison *one, const fc_comparison *row) {
    if (text_equal(row->verdict, "inconclusive"))
        return isnan(row->ratio_low) ? "too few pairs for an interval; raise --budget"
                                     : "the interval holds the threshold; raise --budget";
    if (one->uneven)
        return "a few captures carry the difference";
    if (one->preflights[HEAD].fault)
        return keep_format("both answers are %s", answer_words(&one->preflights[HEAD]));
    if (!text_equal(row->verdict, "slower") && one->pairs > 0 &&
        one->threshold == PAIRED_LEAST_NS / one->costs[BASE])
        return keep_format("threshold raised to %g ns", PAIRED_LEAST_NS);
    return NULL;
}

static void add_cost(const gate_run *run, const comparison *one, const char *metric,
                     fc_results *results) {
    fc_comparison row = blank_comparison(run, one, metric);
    row.detail = obstacle_of(one);
    if (!row.detail && !comparison_is_fair(one)) {
        note_wrong_answers(one, results);
        return;
    }
    if (!row.detail) {
        set_ratio(&row, one->ratio);
        row.verdict = ratio_verdict(one->ratio, one->threshold);
        row.threshold = one->threshold;
        row.base_value = one->costs[BASE];
        row.head_value = one->costs[HEAD];
        row.pairs = one->pairs;
        row.detail = cost_detail(one, &row);
    }
    KEEP_PUSH(results->comparisons, row);
}

/* A new class has to be more than a slope that crept over a border, and to cost something: taking
 * a fixed cost away steepens a curve too. */
static const char *growth_verdict(const comparison *shallow, const comparison *deep,
                                  estimate rise) {
    const double least_steepening = 0.3;
    double least_rise =
        pow((double)deep->place.depth / (double)shallow->place.depth, least_steepening);
    double base_step = deep->costs[BASE] - shallow->costs[BASE];
    double head_step = deep->costs[HEAD] - shallow->costs[HEAD];
    if (rise.middle > least_rise && head_step > 2 * base_step)
        return rise.low > sqrt(least_rise) ? "slower" : "inconclusive";
    return rise.middle < 1 / least_rise && rise.high < 1 ? "faster" : "same";
}

/* Two depths are not timed in turns, so their medians would carry the drift of the machine. */
static double cost_for_growth(const comparison *one, size_t side) {
    return one->quiet_cost * (side == HEAD ? one->ratio.middle : 1);
}

static void add_growth(const gate_run *run, const comparison *shallow, const comparison *deep,
                       fc_results *results) {
    double exponents[SIDES];
    const char *classes[SIDES];
    for (size_t side = 0; side < SIDES; side++) {
        exponents[side] =
            growth_exponent((double)shallow->place.depth, cost_for_growth(shallow, side),
                            (double)deep->place.depth, cost_for_growth(deep, side));
        classes[side] = growth_class(exponents[side]);
        KEEP_PUSH(results->growths, (fc_growth){run->subjects[side]->name, deep->window,
                                                classes[side], exponents[side]});
    }
    /* How much more the step in depth multiplies head's cost than base's. */
    estimate rise = {deep->ratio.middle / shallow->ratio.middle,
                     deep->ratio.low / shallow->ratio.high, deep->ratio.high / shallow->ratio.low};
    bool changed = !text_equal(classes[BASE], classes[HEAD]);
    const char *window = text_equal(deep->window, "top") ? "(1,1)" : deep->window;
    fc_comparison row = blank_comparison(run, deep, "growth");
    set_ratio(&row, rise);
    row.base_value = exponents[BASE];
    row.head_value = exponents[HEAD];
    row.verdict = changed ? growth_verdict(shallow, deep, rise) : "same";
    if (!text_equal(row.verdict, "same"))
        row.detail = keep_format("%s went from %s to %s", window, classes[BASE], classes[HEAD]);
    else if (!changed)
        row.detail = keep_format("%s stays %s", window, classes[HEAD]);
    KEEP_PUSH(results->comparisons, row);
}

/* Each window is judged between its two deepest measured stacks. */
static void add_growths(const gate_run *run, fc_results *results) {
    const comparison *shallow = NULL, *deep = NULL, *comparisons = run->comparisons.items;
    for (size_t i = 0; i < run->comparisons.count; i++) {
        if (comparison_can_be_measured(&comparisons[i]) && !isnan(comparisons[i].ratio.middle)) {
            shallow = deep;
            deep = &comparisons[i];
        }
        if (i + 1 < run->comparisons.count && comparisons[i + 1].continues)
            continue;
        if (shallow)
            add_growth(run, shallow, deep, results);
        shallow = deep = NULL;
    }
}

/* An allocation made once in many captures may fall inside only one side's count. */
static bool allocates_more(const preflight *one, const preflight *other) {
    double leeway = 2 / (double)fc_min(one->counted, other->counted);
    return one->allocations > other->allocations + leeway;
}

static bool asks_for_far_more(const preflight *one, const preflight *other) {
    const double least_bytes = 1024;
    return other->allocations >= 1 && one->bytes > 2 * other->bytes + least_bytes;
}

static void add_allocations(const gate_run *run, const comparison *one, fc_results *results) {
    const preflight *base = &one->preflights[BASE], *head = &one->preflights[HEAD];
    if (!comparison_is_fair(one) || !(base->allocations > 0 || head->allocations > 0))
        return;
    fc_comparison row = blank_comparison(run, one, "allocations");
    row.base_value = base->allocations;
    row.head_value = head->allocations;
    double ratio = head->allocations / base->allocations;
    if (isfinite(ratio))
        set_ratio(&row, (estimate){ratio, ratio, ratio});
    if (allocates_more(head, base) || asks_for_far_more(head, base))
        row.verdict = "slower";
    else
        row.verdict =
            allocates_more(base, head) || asks_for_far_more(base, head) ? "faster" : "same";
    if (head->bytes != base->bytes && !isnan(head->bytes))
        row.detail = keep_format("from %.0f to %.0f bytes a capture", base->bytes, head->bytes);
    KEEP_PUSH(results->comparisons, row);
}

/* A mended fault or a new one is an outcome. A head that is wrong on every case, and is excused,
 * leaves none. */
static bool has_outcome(const gate_run *run, const fc_results *results) {
    bool any = results->comparisons.count > 0 || run->comparisons.count == 0;
    FC_EACH (one, run->comparisons)
        any |= !one->preflights[HEAD].fault;
    FC_EACH (finding, results->findings)
        any |= !finding->shared;
    return any;
}

void verdicts_add(const gate_run *run, const char *metric, fc_results *results) {
    FC_EACH (one, run->comparisons)
        add_cost(run, one, metric, results);
    add_growths(run, results);
    FC_EACH (one, run->comparisons)
        add_allocations(run, one, results);
    if (!has_outcome(run, results))
        KEEP_PUSH(results->gaps, "no cost was compared, as head is right on none of the cases");
}
