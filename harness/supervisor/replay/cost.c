#include "supervisor/replay/cost.h"
#include "supervisor/json/input.h"
#include "supervisor/settings/gate_settings.h"
#include "supervisor/timing/bench.h"
#include "supervisor/timing/growth.h"
#include "supervisor/timing/paired.h"
#include "support/keep.h"
#include "support/problem.h"
#include "support/text.h"
#include <math.h>

bool cost_limits_read(const json_t *case_root, cost_limits *limits, fc_problem *problem) {
    static const char *const keys[] = {"growth", "bytes", "against", "times", NULL};
    const json_t *cost = input_get(case_root, "cost");
    *limits = (cost_limits){.present = cost != NULL, .bytes = SIZE_MAX};
    if (!cost)
        return true;
    if (!gate_settings_read_pins(case_root, &limits->pins, problem))
        return false;
    limits->pins.has_skip = true;
    if (!input_keys(cost, keys, problem) ||
        !input_string(cost, "growth", &limits->growth, problem) ||
        !input_number(cost, "bytes", &limits->bytes, problem) ||
        !input_string(cost, "against", &limits->against, problem) ||
        !input_number(cost, "times", &limits->times, problem))
        return problem_at(problem, "'cost'");
    if (!limits->growth && !limits->against && limits->bytes == SIZE_MAX)
        return problem_refuse(problem, "'cost' needs 'growth', 'bytes' or 'against'");
    if (limits->growth && (limits->pins.shape || isnan(growth_class_limit(limits->growth))))
        return problem_refuse(
            problem, "'growth' is constant, sublinear, linear or quadratic, and takes no 'shape'");
    if ((limits->against != NULL) != (limits->times > 0) ||
        (limits->against && !limits->pins.shape))
        return problem_refuse(
            problem, "'against' goes with 'shape' and with 'times', a whole number from 1");
    return true;
}

/* Adds the timings on the pinned stacks to the results, and returns that on the deepest. If there
 * is none, it returns null and gives the reason. */
static const fc_timing *add_timings(subject *which, timing_pins pins, fc_results *results,
                                    const char **reason) {
    series_set planned;
    fc_problem problem;
    if (!series_plan(which, &pins, true, &planned, &problem) && problem.unavailable) {
        *reason = keep_string(problem.message);
        return NULL;
    }
    fc_results own = {0};
    bench_settings settings = {.brief = true, .without_growth = true, .pins = pins};
    bench_subjects(&(subject_list){&which, 1, 1}, &settings, &own);
    const fc_timing *last = own.timings.count ? &own.timings.items[own.timings.count - 1] : NULL;
    if (last && last->wrong)
        *reason = keep_format("not measured, as the answer is wrong (%s)", last->wrong);
    else if (!last || own.gaps.count)
        *reason = own.gaps.count ? own.gaps.items[0] : "it could not be timed";
    if (*reason)
        return NULL;
    FC_EACH (each, own.timings)
        KEEP_PUSH(results->timings, *each);
    return last;
}

static comparison comparison_of(const subject *which, const fc_timing *base,
                                const fc_timing *head) {
    return comparison_begin(comparison_side_begin(which, (series_case){base->call, base->depth}),
                            comparison_side_begin(which, (series_case){head->call, head->depth}),
                            0);
}

/* Decides whether head costs at most `times` as much as base, just as a gate would. */
static void try_limit(comparison *one, double times, cost_outcome *outcome) {
    one->threshold = times - 1;
    if (comparison_is_fair(one))
        paired_decide(one, 1, 0, 0);
    fc_verdict verdict = statistics_verdict(one->ratio, one->threshold);
    outcome->held &= verdict != FC_SLOWER;
    if (verdict == FC_INCONCLUSIVE)
        *outcome = (cost_outcome){.words = comparison_can_be_measured(one)
                                               ? "the cost is too near the limit to tell"
                                               : "it could not be timed"};
}

cost_outcome cost_limits_try(const cost_limits *limits, subject *which, fc_results *results) {
    cost_outcome outcome = {0};
    timing_pins other_pins = limits->pins;
    other_pins.shape = limits->against;
    const fc_timing *usual =
        limits->against ? add_timings(which, other_pins, results, &outcome.words) : NULL;
    size_t earlier = results->timings.count;
    const fc_timing *timing =
        outcome.words ? NULL : add_timings(which, limits->pins, results, &outcome.words);
    if (!timing)
        return outcome;
    if ((limits->growth && results->timings.count - earlier < 2) ||
        (limits->bytes != SIZE_MAX && isnan(timing->bytes)))
        return (cost_outcome){.words = "that cost cannot be measured for this subject"};

    fc_strings figures = {0};
    outcome.measured = outcome.held = true;
    if (limits->growth) {
        comparison step = comparison_of(which, timing - 1, timing);
        try_limit(&step, growth_factor(&step, growth_class_limit(limits->growth)), &outcome);
        if (!outcome.measured)
            return outcome;
        fc_growth growth = growth_of(&step, series_window_words(timing->window, timing->call));
        KEEP_PUSH(results->growths, growth);
        KEEP_PUSH(figures, growth.growth);
    }
    if (limits->bytes != SIZE_MAX) {
        KEEP_PUSH(figures, keep_format("%.0f bytes", timing->bytes));
        outcome.held &= timing->bytes <= (double)limits->bytes;
    }
    if (usual) {
        comparison against = comparison_of(which, usual, timing);
        try_limit(&against, (double)limits->times, &outcome);
        KEEP_PUSH(figures, keep_format("%.1f times the cost", against.ratio.middle));
    }
    if (outcome.measured)
        outcome.words = text_join(&figures, ", ");
    return outcome;
}
