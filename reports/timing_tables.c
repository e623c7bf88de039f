#include "reports/timing_tables.h"
#include "reports/words.h"
#include <math.h>

typedef FC_LIST(fc_timing) timing_list;

/* A figure to about three digits, in the unit that keeps it below `step`. */
static const char *scaled(double figure, double step, const char *const units[4]) {
    if (isnan(figure))
        return NULL;
    size_t unit = 0;
    for (; unit < 3 && fabs(figure) >= step - 0.5; unit++)
        figure /= step;
    return phrase("%.*f %s", fabs(figure) < 99.95 ? 1 : 0, figure, units[unit]);
}

const char *duration_words(double ns) {
    return scaled(ns, 1000, (const char *const[]){"ns", "us", "ms", "s"});
}

static const char *memory_words(const fc_timing *timing) {
    if (isnan(timing->allocations))
        return NULL;
    if (timing->allocations == 0)
        return "none";
    const char *size = scaled(timing->bytes, 1024, (const char *const[]){"B", "KiB", "MiB", "GiB"});
    return size ? phrase("%g (%s)", timing->allocations, size)
                : phrase("%g objects", timing->allocations);
}

static const char *rank_words(const fc_timing *timing) {
    if (timing->wrong)
        return phrase("wrong: %s", fault_words(timing->wrong));
    return timing->rank ? phrase("%zu%s", timing->rank, timing->tied ? " tied" : "") : NULL;
}

static const char *window_words(const fc_timing *timing) {
    if (words_equal(timing->window, "middle"))
        return phrase("%zu frames from the middle", timing->call.count);
    return query_words(&timing->call);
}

static bool on_one_grid(const fc_timing *a, const fc_timing *b) {
    return words_equal(a->family, b->family) && words_equal(window_words(a), window_words(b)) &&
           a->threads <= 1 && b->threads <= 1;
}

static timing_list grid_of(const fc_results *results, const fc_timing *member) {
    timing_list grid = {0};
    FC_EACH (timing, results->timings)
        if (on_one_grid(timing, member))
            REPORT_PUSH(grid, *timing);
    return grid;
}

static const fc_timing *find_timing(const timing_list *grid, const char *subject,
                                    const char *depth) {
    FC_EACH (timing, *grid)
        if (words_equal(timing->subject, subject) &&
            words_equal(number_words(timing->depth), depth))
            return timing;
    return NULL;
}

static const char *growth_of(const fc_results *results, const fc_timing *timing) {
    const char *window = timing->window ? timing->window : query_words(&timing->call);
    FC_EACH (growth, results->growths)
        if (words_equal(growth->subject, timing->subject) && words_equal(growth->window, window))
            return growth->growth;
    return NULL;
}

static void add_grid_row(table *to, const fc_results *results, const timing_list *grid,
                         const char *subject, const fc_strings *depths) {
    const fc_timing *deepest = NULL;
    table_begin_row(to);
    table_text(to, TONE_PLAIN, subject);
    FC_EACH (depth, *depths) {
        const fc_timing *timing = find_timing(grid, subject, *depth);
        deepest = timing ? timing : deepest;
        if (timing && timing->wrong)
            table_figure(to, TONE_BAD, "wrong");
        else
            table_figure(to, timing && timing->rank == 1 ? TONE_GOOD : TONE_PLAIN,
                         timing ? duration_words(timing->ns) : NULL);
    }
    if (!deepest)
        return;
    table_text(to, TONE_PLAIN, growth_of(results, deepest));
    table_text(to, TONE_PLAIN, memory_words(deepest));
}

/* Subjects by depth, for one window of one family. False if there is only one depth. */
static bool write_grid(page *to, const fc_results *results, const timing_list *grid) {
    fc_strings subjects = {0}, depths = {0};
    FC_EACH (timing, *grid) {
        words_add_once(&subjects, timing->subject);
        words_add_once(&depths, number_words(timing->depth));
    }
    if (depths.count < 2)
        return false;
    table rows = {0};
    TABLE_TITLES(&rows, "depth");
    FC_EACH (depth, depths)
        table_figure(&rows, TONE_PLAIN, *depth);
    table_text(&rows, TONE_PLAIN, "growth");
    table_text(&rows, TONE_PLAIN, "allocations, deepest");
    FC_EACH (subject, subjects)
        add_grid_row(&rows, results, grid, *subject, &depths);
    page_table(to,
               phrase("Time per capture: %s, %s", grid->items[0].family, window_words(grid->items)),
               &rows);
    return true;
}

static const char *case_words(const fc_timing *timing) {
    return phrase("%s, %s", words_shortened(shape_words(timing->call.shape), 60),
                  query_words(&timing->call));
}

static void add_warm_row(table *to, const fc_timing *timing) {
    table_begin_row(to);
    table_text(to, TONE_PLAIN,
               timing->threads > 1 ? phrase("%s, %zu threads", timing->subject, timing->threads)
                                   : timing->subject);
    table_figure(to, TONE_PLAIN, duration_words(timing->ns));
    table_figure(to, TONE_QUIET,
                 isnan(timing->ns_low) ? NULL
                                       : phrase("%s to %s", duration_words(timing->ns_low),
                                                duration_words(timing->ns_high)));
    table_figure(to, TONE_PLAIN, duration_words(timing->ns_per_frame));
    table_text(to, TONE_PLAIN, memory_words(timing));
    table_text(to, timing->wrong ? TONE_BAD : TONE_PLAIN, rank_words(timing));
}

static void add_single_row(table *to, const fc_timing *timing) {
    const double figures[] = {timing->first_ns, timing->median_ns, timing->p99_ns, timing->max_ns,
                              timing->timer_ns};
    table_begin_row(to);
    table_text(to, TONE_PLAIN, timing->subject);
    for (size_t i = 0; i < FC_COUNT(figures); i++)
        table_figure(to, TONE_PLAIN, duration_words(figures[i]));
}

static void add_process_row(table *to, const fc_timing *timing) {
    bool clear = timing->process_ns > timing->process_error_ns;
    table_begin_row(to);
    table_text(to, TONE_PLAIN, timing->subject);
    table_figure(to, TONE_PLAIN, duration_words(timing->bare_process_ns));
    table_figure(to, clear ? TONE_PLAIN : TONE_QUIET, duration_words(timing->process_ns));
    table_figure(to, TONE_QUIET, duration_words(timing->process_error_ns));
    table_text(to, TONE_QUIET, clear ? NULL : "within the noise");
}

static bool on_one_case(const fc_timing *a, const fc_timing *b) {
    return words_equal(a->family, b->family) && words_equal(a->call.shape, b->call.shape) &&
           words_equal(query_words(&a->call), query_words(&b->call));
}

/* All that is known of every subject on one case. */
static void write_case(page *to, const fc_results *results, const fc_timing *member) {
    table warm = {0}, single = {0}, process = {0};
    TABLE_TITLES(&warm, "", "warm", "over processes", "per frame", "allocations", "rank");
    TABLE_TITLES(&single, "", "first call", "median", "p99", "maximum", "timer");
    TABLE_TITLES(&process, "", "no capture", "one capture adds", "give or take", "");
    FC_EACH (timing, results->timings) {
        if (!on_one_case(timing, member))
            continue;
        add_warm_row(&warm, timing);
        if (!isnan(timing->first_ns) && !timing->wrong)
            add_single_row(&single, timing);
        if (!isnan(timing->process_ns))
            add_process_row(&process, timing);
    }
    page_table(to, phrase("On %s", case_words(member)), &warm);
    page_table(to, "One capture at a time (median, p99 and maximum include the timer)", &single);
    page_table(to, "A whole process, by hyperfine", &process);
}

/* Of the cases on a grid, only those with the dearer measurements are shown in full. */
static bool deserves_detail(const fc_timing *timing) {
    enum { TYPICAL_DEPTH = 100 };
    return timing->threads > 1 || !isnan(timing->process_ns) ||
           (timing->depth == TYPICAL_DEPTH && words_equal(timing->window, "all"));
}

void write_timings(page *to, const fc_results *results) {
    fc_strings grids_seen = {0}, grids_written = {0}, cases_written = {0};
    FC_EACH (timing, results->timings) {
        const char *name = phrase("%s %s", timing->family, window_words(timing));
        if (words_contain(&grids_seen, name))
            continue;
        REPORT_PUSH(grids_seen, name);
        timing_list grid = grid_of(results, timing);
        if (write_grid(to, results, &grid))
            REPORT_PUSH(grids_written, name);
    }
    FC_EACH (timing, results->timings) {
        const char *grid = phrase("%s %s", timing->family, window_words(timing));
        const char *name = phrase("%s %s %s", grid, timing->call.shape, query_words(&timing->call));
        if (words_contain(&cases_written, name) ||
            (words_contain(&grids_written, grid) && !deserves_detail(timing)))
            continue;
        REPORT_PUSH(cases_written, name);
        write_case(to, results, timing);
    }
}

void write_headline_timings(page *to, const fc_results *results) {
    timing_list grid = {0};
    FC_EACH (check, results->checks)
        FC_EACH (timing, results->timings)
            if (check->headline && words_equal(check->subject, timing->subject) &&
                words_equal(timing->window, "top") &&
                (!grid.count || on_one_grid(timing, grid.items)))
                REPORT_PUSH(grid, *timing);
    write_grid(to, results, &grid);
}

void add_per_frame_cells(table *to, const fc_results *results, const char *subject) {
    enum { DEPTH = 1000 };
    double warm = NAN, first = NAN;
    FC_EACH (timing, results->timings)
        if (words_equal(timing->subject, subject) && words_equal(timing->window, "all") &&
            timing->depth == DEPTH && timing->threads <= 1 && timing->ns > 0) {
            warm = timing->ns_per_frame;
            first = warm * timing->first_ns / timing->ns;
        }
    table_figure(to, TONE_PLAIN, duration_words(warm));
    table_figure(to, TONE_PLAIN, duration_words(first));
}
