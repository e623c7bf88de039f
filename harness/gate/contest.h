/* A contest is head against base on one case. The stages of the gate fill it in. */
#ifndef FRAMECHECK_CONTEST_H
#define FRAMECHECK_CONTEST_H

#include "timing/ladder.h"
#include "timing/statistics.h"
#include "timing/survey.h"

enum { BASE, HEAD, SIDES };

typedef struct {
    rung place;
    const char *window;
    bool continues; /* It has the window of the contest before, on a deeper stack. */
    double threshold;
    survey surveys[SIDES];
    const char *obstacle; /* Why it could not be measured, or null. */

    /* From the metric. */
    estimate ratio;
    double costs[SIDES];
    double quiet_cost; /* Of base, when the machine disturbed it least. */
    size_t pairs;
    bool uneven; /* The ratio is of total times, as a few captures carry the difference. */
} contest;

typedef struct {
    const subject *subjects[SIDES];
    uint64_t seed;
    FC_LIST(contest) contests;
} match;

static inline const char *side_name(size_t side) {
    return side == BASE ? "base" : "head";
}

/* A wrong answer is never compared with a right one, nor with another kind of wrong. */
static inline bool contest_is_fair(const contest *one) {
    const survey *base = &one->surveys[BASE], *head = &one->surveys[HEAD];
    return base->timeable && head->timeable && base->fault == head->fault;
}

static inline bool contest_can_be_measured(const contest *one) {
    return contest_is_fair(one) && !one->obstacle;
}

#endif
