/* The cases that are timed. A ladder is one window on ever deeper stacks, or on the one stack that
 * the user gave. */
#ifndef FRAMECHECK_LADDER_H
#define FRAMECHECK_LADDER_H

#include "framecheck/results.h"
#include "subjects/subject.h"

/* What the user fixed about the cases to time. All zeroes leaves every choice to the family. */
typedef struct {
    const char *shape, *api;
    bool has_skip, has_count;
    size_t skip, count;
} timing_pins;

typedef struct {
    fc_call call;
    size_t depth;
} rung;

enum { MOST_RUNGS = 6, MOST_WINDOWS = 3 };

typedef struct {
    const char *window; /* As in fc_timing. */
    bool by_default;    /* The user did not ask for this window. */
    rung rungs[MOST_RUNGS];
    size_t count;
} ladder;

typedef struct {
    ladder items[MOST_WINDOWS];
    size_t count;
} ladder_set;

/* False if the pins are not in the subject's vocabulary. `brief` is as in bench_settings. */
bool ladders_plan(const subject *which, const timing_pins *pins, bool brief, ladder_set *planned,
                  fc_problem *problem);

/* Whether one capture on a rung would take too long to sample, going by the nanoseconds on the
 * rungs below it. An unknown cost is NAN. */
bool ladder_too_dear(const ladder *steps, size_t index, const double *ns_below);

/* The window's name, or its numbers, in kept memory. */
const char *ladder_window_words(const ladder *steps);

/* Says that the API has no way to ask for a default window. */
const char *ladder_left_out_note(const ladder *steps, const subject *which);

#endif
