#include "supervisor/gate/gate.h"
#include "supervisor/gate/instructions.h"
#include "supervisor/gate/paired.h"
#include "supervisor/gate/verdicts.h"
#include "supervisor/timing/confirm.h"
#include "support/interrupt.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/problem.h"
#include "support/progress.h"
#include "support/text.h"

#define DEFAULT_THRESHOLD 0.05

typedef struct {
    series depths;
    double threshold;
} gated_series;

typedef FC_LIST(gated_series) gated_series_list;

static void add_series(gated_series_list *planned_series, const gate_run *run,
                       const gate_case *wanted, threshold general) {
    series_set planned;
    fc_problem problem;
    if (!series_plan(run->subjects[HEAD], &wanted->pins, false, &planned, &problem))
        problem_exit_with(&problem);
    threshold chosen = wanted->threshold.given ? wanted->threshold : general;
    for (size_t i = 0; i < planned.count; i++)
        KEEP_PUSH(
            *planned_series,
            (gated_series){planned.items[i], chosen.given ? chosen.fraction : DEFAULT_THRESHOLD});
}

static gated_series_list plan_series(const gate_run *run, const gate_settings *settings) {
    gated_series_list planned_series = {0};
    FC_EACH (wanted, settings->cases)
        add_series(&planned_series, run, wanted, settings->threshold);
    if (settings->cases.count == 0)
        add_series(&planned_series, run, &(gate_case){0}, settings->threshold);
    return planned_series;
}

/* Both sides stop rising at the depth that is too dear for either. */
static void preflight_series(gate_run *run, const gated_series *plan, fc_results *results) {
    const series *depths = &plan->depths;
    const char *window = series_window_words(depths);
    double ns[SIDES][MOST_DEPTHS];
    for (size_t i = 0; i < depths->count && !interrupt_seen(); i++) {
        if (series_too_dear(depths, i, ns[BASE]) || series_too_dear(depths, i, ns[HEAD])) {
            text_list_add_once(
                &results->notes,
                keep_format(
                    "Costs were not compared beyond depth %zu where that would take too long.",
                    depths->cases[i - 1].depth));
            return;
        }
        comparison next = {.place = depths->cases[i],
                           .window = window,
                           .continues = i > 0,
                           .threshold = plan->threshold,
                           .ratio = {NAN, -INFINITY, INFINITY},
                           .costs = {NAN, NAN}};
        for (size_t side = 0; side < SIDES; side++) {
            next.preflights[side] = preflight_run(run->subjects[side], &next.place.call);
            ns[side][i] = next.preflights[side].rough_ns;
        }
        if (depths->by_default && next.preflights[BASE].inexpressible &&
            next.preflights[HEAD].inexpressible) {
            text_list_add_once(&results->notes, series_left_out_note(depths, run->subjects[HEAD]));
            return;
        }
        KEEP_PUSH(run->comparisons, next);
    }
}

static void count_instructions(gate_run *run) {
    const char *missing = path_find_program("valgrind")
                              ? NULL
                              : "counting instructions needs valgrind, which is not on PATH";
    FC_EACH (one, run->comparisons)
        one->obstacle =
            one->preflights[HEAD].in_process
                ? missing
                : "instructions are not counted inside an interpreter; use --metric time";
    instructions_measure(run);
}

static bool has_new_finding(const fc_results *results, fc_fault fault) {
    FC_EACH (finding, results->findings)
        if (!finding->shared && text_equal(finding->fault, fc_fault_name(fault)))
            return true;
    return false;
}

/* Base may have the fault too, and only have been asked too few times to show it. */
static void confirm_fault(const gate_run *run, comparison *one, fc_results *results) {
    const preflight *met = &one->preflights[HEAD];
    size_t calls = confirm_first_call(run->subjects[HEAD], one->place.call, met);
    if (calls > 0 && confirm_first_call(run->subjects[BASE], one->place.call, met) > 0) {
        one->preflights[BASE].fault = met->fault;
        one->preflights[BASE].timeable = false;
        return;
    }
    if (calls > 0)
        confirm_add_finding(run->subjects[HEAD], one->place.call, calls, results);
    if (!has_new_finding(results, met->fault))
        one->obstacle =
            keep_format("head showed the fault %s while it was timed, but not when asked again",
                        fc_fault_name(met->fault));
}

/* Timing makes far more calls than checking does, and may be the first to meet a fault. */
static void account_for_faults(gate_run *run, fc_results *results) {
    FC_EACH (one, run->comparisons) {
        const preflight *head = &one->preflights[HEAD];
        if (head->fault && !head->excused && head->fault != one->preflights[BASE].fault &&
            !has_new_finding(results, head->fault) && !interrupt_seen())
            confirm_fault(run, one, results);
    }
}

void gate_subjects(const subject *base, const subject *head, const check_settings *checking,
                   const gate_settings *settings, fc_results *results) {
    /* The check refuses, or reports, a pair that cannot be compared. */
    bool comparable =
        !base->unavailable && !head->unavailable && text_equal(base->family, head->family);
    gate_run run = {.subjects = {base, head}, .seed = results->seed};
    gated_series_list planned_series =
        comparable ? plan_series(&run, settings) : (gated_series_list){0};
    check_against(base, head, checking, results);

    for (size_t i = 0; i < planned_series.count; i++) {
        progress_show("checking answers before timing", i, planned_series.count);
        preflight_series(&run, &planned_series.items[i], results);
    }
    const char *metric = settings->metric ? settings->metric : "time";
    if (text_equal(metric, "time"))
        paired_measure(&run, settings->budget);
    else
        count_instructions(&run);
    account_for_faults(&run, results);
    progress_clear();
    verdicts_add(&run, metric, results);
}
