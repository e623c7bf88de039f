#include "support/deadline.h"
#include "support/clock.h"
#include "support/interrupt.h"
#include <math.h>

/* A limit of a second or two would otherwise leave no time to shrink what was found. */
static const double GRACE_SECONDS = 2;

static _Atomic double deadline = INFINITY;

void deadline_set(double seconds) {
    deadline = clock_wall_seconds() + seconds + GRACE_SECONDS;
}

double deadline_left(void) {
    return fmax(deadline - clock_wall_seconds(), 0);
}

double deadline_left_for_cases(void) {
    double left = deadline_left();
    return fmax(left / 2, 0.97 * left - GRACE_SECONDS);
}

double deadline_narrow(double seconds) {
    double before = deadline;
    deadline = fmin(before, clock_wall_seconds() + seconds);
    return before;
}

void deadline_restore(double before) {
    deadline = before;
}

bool deadline_reached(void) {
    return interrupt_seen() || deadline_left() == 0;
}

const char *deadline_reason(void) {
    return interrupt_seen() ? "interrupted" : "the time limit was reached";
}
