#include "gate/verdicts.h"
#include "gate/paired.h"
#include "support/memory.h"
#include "support/text.h"

static fc_comparison blank_comparison(const match *game, const contest *one, const char *metric) {
    return (fc_comparison){.base = game->subjects[BASE]->name,
                           .head = game->subjects[HEAD]->name,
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

/* Why a contest could not run, unless a fault of one side is why. */
static const char *obstacle_of(const contest *one) {
    for (size_t side = 0; side < SIDES; side++) {
        const mishap *met = &one->surveys[side].mishap;
        if (met->what && !met->fault)
            return keep_format("%s could not run: %s", side_name(side), met->what);
    }
    return one->obstacle;
}

static const char *answer_words(const survey *found) {
    const char *how = found->excused ? "at a declared limit" : "wrong";
    return found->fault ? keep_format("%s (%s)", how, fc_fault_name(found->fault)) : "right";
}

static void note_wrong_answers(const contest *one, fc_results *results) {
    strings_add_once(
        &results->notes,
        keep_format("Costs for the window '%s' were not compared where base is %s and head is %s.",
                    one->window, answer_words(&one->surveys[BASE]),
                    answer_words(&one->surveys[HEAD])));
}

static const char *cost_detail(const contest *one, const fc_comparison *row) {
    if (same_string(row->verdict, "inconclusive"))
        return isnan(row->ratio_low) ? "too few pairs for an interval; raise --budget"
                                     : "the interval holds the threshold; raise --budget";
    if (one->uneven)
        return "a few captures carry the difference";
    if (one->surveys[HEAD].fault)
        return keep_format("both answers are %s", answer_words(&one->surveys[HEAD]));
    if (!same_string(row->verdict, "slower") && one->pairs > 0 &&
        one->threshold == PAIRED_LEAST_NS / one->costs[BASE])
        return keep_format("threshold raised to %g ns", PAIRED_LEAST_NS);
    return NULL;
}

static void add_cost(const match *game, const contest *one, const char *metric,
                     fc_results *results) {
    fc_comparison row = blank_comparison(game, one, metric);
    row.detail = obstacle_of(one);
    if (!row.detail && !contest_is_fair(one)) {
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
static const char *growth_verdict(const contest *shallow, const contest *deep, estimate rise) {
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
static double cost_for_growth(const contest *one, size_t side) {
    return one->quiet_cost * (side == HEAD ? one->ratio.middle : 1);
}

static void add_growth(const match *game, const contest *shallow, const contest *deep,
                       fc_results *results) {
    double exponents[SIDES];
    const char *classes[SIDES];
    for (size_t side = 0; side < SIDES; side++) {
        exponents[side] =
            growth_exponent((double)shallow->place.depth, cost_for_growth(shallow, side),
                            (double)deep->place.depth, cost_for_growth(deep, side));
        classes[side] = growth_class(exponents[side]);
        KEEP_PUSH(results->growths, (fc_growth){game->subjects[side]->name, deep->window,
                                                classes[side], exponents[side]});
    }
    /* How much more the step in depth multiplies head's cost than base's. */
    estimate rise = {deep->ratio.middle / shallow->ratio.middle,
                     deep->ratio.low / shallow->ratio.high, deep->ratio.high / shallow->ratio.low};
    bool changed = !same_string(classes[BASE], classes[HEAD]);
    const char *window = same_string(deep->window, "top") ? "(1,1)" : deep->window;
    fc_comparison row = blank_comparison(game, deep, "growth");
    set_ratio(&row, rise);
    row.base_value = exponents[BASE];
    row.head_value = exponents[HEAD];
    row.verdict = changed ? growth_verdict(shallow, deep, rise) : "same";
    if (!same_string(row.verdict, "same"))
        row.detail = keep_format("%s went from %s to %s", window, classes[BASE], classes[HEAD]);
    else if (!changed)
        row.detail = keep_format("%s stays %s", window, classes[HEAD]);
    KEEP_PUSH(results->comparisons, row);
}

/* Each window is judged between its two deepest measured stacks. */
static void add_growths(const match *game, fc_results *results) {
    const contest *shallow = NULL, *deep = NULL, *contests = game->contests.items;
    for (size_t i = 0; i < game->contests.count; i++) {
        if (contest_can_be_measured(&contests[i]) && !isnan(contests[i].ratio.middle)) {
            shallow = deep;
            deep = &contests[i];
        }
        if (i + 1 < game->contests.count && contests[i + 1].continues)
            continue;
        if (shallow)
            add_growth(game, shallow, deep, results);
        shallow = deep = NULL;
    }
}

/* An allocation made once in many captures may fall inside only one side's count. */
static bool allocates_more(const survey *one, const survey *other) {
    double leeway = 2 / (double)fc_min(one->counted, other->counted);
    return one->allocations > other->allocations + leeway;
}

static bool asks_for_far_more(const survey *one, const survey *other) {
    const double least_bytes = 1024;
    return other->allocations >= 1 && one->bytes > 2 * other->bytes + least_bytes;
}

static void add_allocations(const match *game, const contest *one, fc_results *results) {
    const survey *base = &one->surveys[BASE], *head = &one->surveys[HEAD];
    if (!contest_is_fair(one) || !(base->allocations > 0 || head->allocations > 0))
        return;
    fc_comparison row = blank_comparison(game, one, "allocations");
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
static bool has_outcome(const match *game, const fc_results *results) {
    bool any = results->comparisons.count > 0 || game->contests.count == 0;
    FC_EACH (one, game->contests)
        any |= !one->surveys[HEAD].fault;
    FC_EACH (finding, results->findings)
        any |= !finding->shared;
    return any;
}

void verdicts_add(const match *game, const char *metric, fc_results *results) {
    FC_EACH (one, game->contests)
        add_cost(game, one, metric, results);
    add_growths(game, results);
    FC_EACH (one, game->contests)
        add_allocations(game, one, results);
    if (!has_outcome(game, results))
        KEEP_PUSH(results->gaps, "no cost was compared, as head is right on none of the cases");
}
