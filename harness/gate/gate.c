#include "gate/gate.h"
#include "gate/instructions.h"
#include "gate/paired.h"
#include "gate/verdicts.h"
#include "support/interrupt.h"
#include "support/memory.h"
#include "support/paths.h"
#include "support/problem.h"
#include "support/progress.h"
#include "support/text.h"
#include "timing/confirm.h"

#define DEFAULT_THRESHOLD 0.05

typedef struct {
    ladder steps;
    double threshold;
} course;

typedef FC_LIST(course) course_list;

static void add_courses(course_list *courses, const match *game, const gate_case *wanted,
                        threshold general) {
    ladder_set planned;
    fc_problem problem;
    if (!ladders_plan(game->subjects[HEAD], &wanted->pins, false, &planned, &problem))
        die_of(&problem);
    threshold chosen = wanted->threshold.given ? wanted->threshold : general;
    for (size_t i = 0; i < planned.count; i++)
        KEEP_PUSH(*courses,
                  (course){planned.items[i], chosen.given ? chosen.fraction : DEFAULT_THRESHOLD});
}

static course_list plan_courses(const match *game, const gate_settings *settings) {
    course_list courses = {0};
    FC_EACH (wanted, settings->cases)
        add_courses(&courses, game, wanted, settings->threshold);
    if (settings->cases.count == 0)
        add_courses(&courses, game, &(gate_case){0}, settings->threshold);
    return courses;
}

/* Both sides stop rising at the depth that is too dear for either. */
static void survey_course(match *game, const course *plan, fc_results *results) {
    const ladder *steps = &plan->steps;
    const char *window = ladder_window_words(steps);
    double ns[SIDES][MOST_RUNGS];
    for (size_t i = 0; i < steps->count && !interrupted(); i++) {
        if (ladder_too_dear(steps, i, ns[BASE]) || ladder_too_dear(steps, i, ns[HEAD])) {
            strings_add_once(
                &results->notes,
                keep_format(
                    "Costs were not compared beyond depth %zu where that would take too long.",
                    steps->rungs[i - 1].depth));
            return;
        }
        contest next = {.place = steps->rungs[i],
                        .window = window,
                        .continues = i > 0,
                        .threshold = plan->threshold,
                        .ratio = {NAN, -INFINITY, INFINITY},
                        .costs = {NAN, NAN}};
        for (size_t side = 0; side < SIDES; side++) {
            next.surveys[side] = survey_case(game->subjects[side], &next.place.call);
            ns[side][i] = next.surveys[side].rough_ns;
        }
        if (steps->by_default && next.surveys[BASE].inexpressible &&
            next.surveys[HEAD].inexpressible) {
            strings_add_once(&results->notes, ladder_left_out_note(steps, game->subjects[HEAD]));
            return;
        }
        KEEP_PUSH(game->contests, next);
    }
}

static void count_instructions(match *game) {
    const char *missing = find_program("valgrind")
                              ? NULL
                              : "counting instructions needs valgrind, which is not on PATH";
    FC_EACH (one, game->contests)
        one->obstacle =
            one->surveys[HEAD].in_process
                ? missing
                : "instructions are not counted inside an interpreter; use --metric time";
    instructions_measure(game);
}

static bool has_new_finding(const fc_results *results, fc_fault fault) {
    FC_EACH (finding, results->findings)
        if (!finding->shared && same_string(finding->fault, fc_fault_name(fault)))
            return true;
    return false;
}

/* Base may have the fault too, and only have been asked too few times to show it. */
static void confirm_fault(const match *game, contest *one, fc_results *results) {
    const survey *met = &one->surveys[HEAD];
    size_t calls = fault_first_call(game->subjects[HEAD], one->place.call, met);
    if (calls > 0 && fault_first_call(game->subjects[BASE], one->place.call, met) > 0) {
        one->surveys[BASE].fault = met->fault;
        one->surveys[BASE].timeable = false;
        return;
    }
    if (calls > 0)
        fault_add_finding(game->subjects[HEAD], one->place.call, calls, results);
    if (!has_new_finding(results, met->fault))
        one->obstacle =
            keep_format("head showed the fault %s while it was timed, but not when asked again",
                        fc_fault_name(met->fault));
}

/* Timing makes far more calls than checking does, and may be the first to meet a fault. */
static void account_for_faults(match *game, fc_results *results) {
    FC_EACH (one, game->contests) {
        const survey *head = &one->surveys[HEAD];
        if (head->fault && !head->excused && head->fault != one->surveys[BASE].fault &&
            !has_new_finding(results, head->fault) && !interrupted())
            confirm_fault(game, one, results);
    }
}

void gate_subjects(const subject *base, const subject *head, const check_settings *checking,
                   const gate_settings *settings, fc_results *results) {
    /* The check refuses, or reports, a pair that cannot be compared. */
    bool comparable =
        !base->unavailable && !head->unavailable && same_string(base->family, head->family);
    match game = {.subjects = {base, head}, .seed = results->seed};
    course_list courses = comparable ? plan_courses(&game, settings) : (course_list){0};
    check_against(base, head, checking, results);

    for (size_t i = 0; i < courses.count; i++) {
        progress_show("checking answers before timing", i, courses.count);
        survey_course(&game, &courses.items[i], results);
    }
    const char *metric = settings->metric ? settings->metric : "time";
    if (same_string(metric, "time"))
        paired_measure(&game, settings->budget);
    else
        count_instructions(&game);
    account_for_faults(&game, results);
    progress_clear();
    verdicts_add(&game, metric, results);
}
