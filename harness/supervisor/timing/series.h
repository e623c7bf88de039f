/* The cases that are timed. A series is one window on ever deeper stacks, or on the one stack that
 * the user gave. */
#ifndef FRAMECHECK_TIMING_SERIES_H
#define FRAMECHECK_TIMING_SERIES_H

#include "framecheck/results.h"
#include "subjects/subject.h"
#include "supervisor/settings/gate_settings.h"

typedef struct {
    fc_call call;
    size_t depth;
} timing_case;

enum { MOST_DEPTHS = 6, MOST_WINDOWS = 3 };

typedef struct {
    const char *window; /* As in fc_timing. */
    bool by_default;    /* The user did not ask for this window. */
    timing_case cases[MOST_DEPTHS];
    size_t count;
} series;

typedef struct {
    series items[MOST_WINDOWS];
    size_t count;
} series_set;

/* False if the pins are not in the subject's vocabulary. `brief` is as in bench_settings. */
bool series_plan(const subject *which, const timing_pins *pins, bool brief, series_set *planned,
                 fc_problem *problem);

/* Whether one capture on a case would take too long to sample, going by the nanoseconds on the
 * cases below it. An unknown cost is NAN. */
bool series_too_dear(const series *depths, size_t index, const double *ns_below);

/* The window's name, or its numbers, in kept memory. */
const char *series_window_words(const series *depths);

/* Says that the API has no way to ask for a default window. */
const char *series_left_out_note(const series *depths, const subject *which);

#endif
