#include "supervisor/replay/cost.h"
#include "supervisor/json/input.h"
#include "supervisor/settings/gate_settings.h"
#include "supervisor/timing/bench.h"
#include "supervisor/timing/statistics.h"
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
    if (!timing_pins_read(case_root, &limits->pins, problem))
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

/* The timing on the deepest stack, or null with the reason in `outcome`. */
static const fc_timing *measure(subject *which, timing_pins pins, fc_results *into,
                                cost_outcome *outcome) {
    series_set planned;
    fc_problem problem;
    if (!series_plan(which, &pins, true, &planned, &problem) && problem.unavailable) {
        outcome->words = keep_string(problem.message);
        return NULL;
    }
    bench_subjects(&(subject_list){&which, 1, 1}, &(bench_settings){.brief = true, .pins = pins},
                   into);
    const fc_timing *last =
        into->timings.count ? &into->timings.items[into->timings.count - 1] : NULL;
    if (last && last->wrong)
        outcome->words = keep_format("not measured, as the answer is wrong (%s)", last->wrong);
    else if (!last || isnan(last->ns))
        outcome->words = into->gaps.count ? into->gaps.items[0] : "it could not be timed";
    return outcome->words ? NULL : last;
}

static cost_outcome try_once(const cost_limits *limits, subject *which, fc_results *results) {
    cost_outcome outcome = {.held = true};
    fc_results own = {0}, other = {0};
    timing_pins other_pins = limits->pins;
    other_pins.shape = limits->against;
    const fc_timing *timing = measure(which, limits->pins, &own, &outcome);
    const fc_timing *usual =
        timing && limits->against ? measure(which, other_pins, &other, &outcome) : timing;
    if (!usual)
        return outcome;
    if ((limits->growth && !own.growths.count) ||
        (limits->bytes != SIZE_MAX && isnan(timing->bytes)))
        return (cost_outcome){.words = "that cost cannot be measured for this subject"};

    fc_strings figures = {0};
    FC_EACH (growth, own.growths) {
        KEEP_PUSH(results->growths, *growth);
        KEEP_PUSH(figures, growth->growth);
        outcome.held &= !limits->growth || growth->exponent < growth_class_limit(limits->growth);
    }
    if (limits->bytes != SIZE_MAX) {
        KEEP_PUSH(figures, keep_format("%.0f bytes", timing->bytes));
        outcome.held &= timing->bytes <= (double)limits->bytes;
    }
    if (limits->against) {
        /* Noise only ever adds time, so the quickest processes are compared. */
        double times = timing->ns_low / fmax(usual->ns_low, 1);
        KEEP_PUSH(figures, keep_format("%.1f times the cost", times));
        outcome.held &= times <= (double)limits->times;
    }
    FC_EACH (each, other.timings)
        KEEP_PUSH(results->timings, *each);
    FC_EACH (each, own.timings)
        KEEP_PUSH(results->timings, *each);
    outcome.measured = true;
    outcome.words = text_join(&figures, ", ");
    return outcome;
}

/* A slow spell of the machine can break a limit on time once, but hardly every time. */
cost_outcome cost_limits_try(const cost_limits *limits, subject *which, fc_results *results) {
    enum { TRIES = 3 };
    size_t timings = results->timings.count, growths = results->growths.count;
    cost_outcome outcome = try_once(limits, which, results);
    for (size_t tries = 1; tries < TRIES && outcome.measured && !outcome.held; tries++) {
        results->timings.count = timings;
        results->growths.count = growths;
        outcome = try_once(limits, which, results);
    }
    return outcome;
}
