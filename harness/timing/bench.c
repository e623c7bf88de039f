#include "timing/bench.h"
#include "support/interrupt.h"
#include "support/memory.h"
#include "support/problem.h"
#include "support/progress.h"
#include "support/random.h"
#include "support/text.h"
#include "timing/cell.h"
#include "timing/confirm.h"
#include "timing/ranking.h"
#include "timing/statistics.h"
#include "timing/whole_process.h"

/* The least and greatest of 5 processes hold the median with a chance of 94%, and of 7 with 98%. */
enum { BRIEF_PROCESSES = 5, FULL_PROCESSES = 7 };

/* The cells of one ladder, which stand in a row. */
typedef struct {
    size_t first, count;
    const char *window;
} series;

typedef struct {
    const bench_settings *settings;
    fc_results *results;
    FC_LIST(cell) cells;
    FC_LIST(series) series;
} bench;

static void add_note(const bench *self, const char *note) {
    strings_add_once(&self->results->notes, note);
}

static void add_ladder(bench *self, const subject *which, const ladder *steps) {
    series row = {self->cells.count, 0, ladder_window_words(steps)};
    double ns[MOST_RUNGS];
    for (size_t i = 0; i < steps->count && !interrupted(); i++, row.count++) {
        if (ladder_too_dear(steps, i, ns)) {
            add_note(self, keep_format("%s was not timed beyond depth %zu: it would take too long.",
                                       which->name, steps->rungs[i - 1].depth));
            break;
        }
        survey found = survey_case(which, &steps->rungs[i].call);
        if (found.inexpressible && steps->by_default) {
            add_note(self, ladder_left_out_note(steps, which));
            break;
        }
        ns[i] = found.rough_ns;
        PUSH(self->cells, (cell){.subject = which,
                                 .place = steps->rungs[i],
                                 .window = steps->window,
                                 .threads = 1,
                                 .survey = found});
    }
    if (row.count > 0)
        PUSH(self->series, row);
}

/* The dearer measurements are made on one case: the last window, nearest to this depth. */
static size_t typical_cell(const bench *self, series row) {
    enum { TYPICAL_DEPTH = 100 };
    size_t at = row.first;
    while (at + 1 < row.first + row.count && self->cells.items[at].place.depth < TYPICAL_DEPTH)
        at++;
    return at;
}

static void add_threaded_cells(bench *self, cell alone) {
    size_t most = self->settings->threads;
    if (most > 1 && !alone.survey.in_process) {
        add_note(self, "--threads does not apply to interpreters.");
        return;
    }
    while (alone.threads < most) {
        alone.threads = fc_min(2 * alone.threads, most);
        PUSH(self->cells, alone);
    }
}

static void add_subject(bench *self, const subject *which, const ladder_set *planned) {
    size_t earlier = self->series.count;
    for (size_t i = 0; i < planned->count; i++)
        add_ladder(self, which, &planned->items[i]);
    if (interrupted() || self->series.count == earlier)
        return;
    size_t typical = typical_cell(self, self->series.items[self->series.count - 1]);
    add_threaded_cells(self, self->cells.items[typical]);
    self->cells.items[typical].whole_process = !self->settings->brief;
}

/* Returns a plan for each subject, which is empty for one that is left out. */
static ladder_set *plan_subjects(const subject_list *subjects, const bench_settings *settings) {
    ladder_set *plans = keep_zeroed(subjects->count, sizeof *plans);
    fc_problem problem;
    bool fitted = false, refused = false;
    for (size_t i = 0; i < subjects->count; i++) {
        const subject *which = subjects->items[i];
        if (which->unavailable)
            continue;
        if (ladders_plan(which, &settings->pins, settings->brief, &plans[i], &problem))
            fitted = true;
        else if (which->optional)
            refused = true;
        else
            die_of(&problem);
    }
    if (refused && !fitted)
        die_of(&problem);
    return plans;
}

/* Each round visits every cell in a new order, so that a slow spell of the machine widens the
 * intervals and favours no subject. */
static void sample_cells(bench *self) {
    bool brief = self->settings->brief;
    size_t count = self->cells.count, rounds = brief ? BRIEF_PROCESSES : FULL_PROCESSES;
    size_t *order = heap_zeroed(count, sizeof *order);
    random_source random = {self->settings->seed};
    for (size_t round = 0; round < rounds; round++) {
        for (size_t i = 0; i < count; i++) {
            size_t other = random_below(&random, i + 1);
            order[i] = order[other];
            order[other] = i;
        }
        for (size_t i = 0; i < count && !interrupted(); i++) {
            progress_show("timing", round * count + i, rounds * count);
            cell_sample(&self->cells.items[order[i]], !brief, random_next(&random));
        }
    }
    free(order);
}

/* The first wrong answer of a subject that the user named is a finding. */
static void report_wrong_answer(const bench *self, const cell *from) {
    fc_results *results = self->results;
    FC_EACH (finding, results->findings)
        if (same_string(finding->subject, from->subject->name))
            return;
    size_t before = results->findings.count;
    size_t calls = fault_first_call(from->subject, from->place.call, &from->survey);
    if (calls > 0)
        fault_add_finding(from->subject, from->place.call, calls, results);
    if (results->findings.count == before)
        strings_add_once(
            &results->gaps,
            keep_format("%s showed the fault %s while it was timed, but not when asked again",
                        from->subject->name, fc_fault_name(from->survey.fault)));
}

static fc_timing finish_cell(bench *self, cell *from) {
    fc_timing timing = cell_finish(from);
    const subject *which = from->subject;
    const mishap *met = &from->survey.mishap;
    fc_problem problem;
    if (met->what && !met->fault && !interrupted())
        KEEP_PUSH(
            *(which->optional ? &self->results->notes : &self->results->gaps),
            keep_format("%s was not timed at depth %zu: %s", which->name, timing.depth, met->what));
    if (timing.wrong && !from->survey.excused && !which->optional && !interrupted())
        report_wrong_answer(self, from);
    if (from->whole_process && from->survey.timeable && !timing.wrong && !interrupted() &&
        !whole_process_time(which, &timing, &problem))
        add_note(self, keep_format("The cost to a whole process is missing: %s", problem.message));
    return timing;
}

/* The slope between the two deepest stacks, where fixed costs matter least. Noise only adds time,
 * so the quickest processes are taken. */
static void add_growth(bench *self, const fc_timing *timings, series row) {
    if (row.count < 2)
        return;
    const fc_timing *deep = &timings[row.first + row.count - 1], *shallow = deep - 1;
    if (isnan(deep->ns) || isnan(shallow->ns) || deep->wrong || shallow->wrong)
        return;
    double exponent =
        growth_exponent((double)shallow->depth, shallow->ns_low, (double)deep->depth, deep->ns_low);
    KEEP_PUSH(self->results->growths,
              (fc_growth){deep->subject, row.window, growth_class(exponent), exponent});
}

static void add_results(bench *self) {
    size_t count = self->cells.count;
    fc_timing *timings = heap_zeroed(count, sizeof *timings);
    for (size_t i = 0; i < count; i++)
        timings[i] = finish_cell(self, &self->cells.items[i]);
    timings_rank(timings, count);
    for (size_t i = 0; i < count; i++)
        if (timings[i].wrong || !isnan(timings[i].ns))
            KEEP_PUSH(self->results->timings, timings[i]);
    FC_EACH (row, self->series)
        add_growth(self, timings, *row);
    free(timings);
}

void bench_subjects(const subject_list *subjects, const bench_settings *settings,
                    fc_results *results) {
    bench self = {.settings = settings, .results = results};
    const ladder_set *plans = plan_subjects(subjects, settings);
    for (size_t i = 0; i < subjects->count && !interrupted(); i++) {
        progress_show("checking answers before timing", i, subjects->count);
        if (plans[i].count > 0)
            add_subject(&self, subjects->items[i], &plans[i]);
    }
    sample_cells(&self);

    add_results(&self);
    progress_clear();
    free(self.cells.items);
    free(self.series.items);
}
