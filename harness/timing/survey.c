#include "timing/survey.h"
#include "preload/allocation_counter.h"
#include "support/paths.h"

enum { MOST_CAPTURES = 1 << 20 };

size_t captures_in(double ns, double ns_each) {
    return ns > ns_each ? (size_t)fmin(ns / ns_each, MOST_CAPTURES) : 1;
}

static double rough_ns(sitting *seat) {
    const double long_enough_ns = 5e4, slowest_ns = 2e9;
    size_t times = 1;
    double ns = sitting_turn(seat, times, false);
    if (ns < slowest_ns)
        ns = fmin(ns, sitting_turn(seat, times, false));
    if (ns >= slowest_ns && !seat->mishap.what)
        seat->mishap.what = "one capture takes over 2 s, which is too long to time";
    while (ns * (double)times < long_enough_ns && times < MOST_CAPTURES) {
        times *= 8;
        ns = fmin(sitting_turn(seat, times, false), sitting_turn(seat, times, false));
    }
    return ns;
}

static void count_allocations(sitting *seat, survey *found) {
    const double spend_ns = 2e6;
    size_t times = fc_min(fc_max(captures_in(spend_ns, found->rough_ns), 4), 1024);
    /* The control runs twice, as an interpreter allocates when it first runs any code. */
    sitting_step(seat, "allocations", times, true);
    const json_t *reply = sitting_step(seat, "allocations", times, true);
    double own_allocations = figure_at(reply, "allocations"), own_bytes = figure_at(reply, "bytes");
    reply = sitting_step(seat, "allocations", times, false);
    found->counted = times;
    found->allocations = (figure_at(reply, "allocations") - own_allocations) / (double)times;
    found->bytes = (figure_at(reply, "bytes") - own_bytes) / (double)times;
    if (found->allocations < 0)
        found->allocations = 0;
    if (found->bytes < 0)
        found->bytes = 0;
}

static bool is_harmful(fc_fault fault) {
    return fault == FC_CRASH || fault == FC_HANG || fault == FC_OVERRUN || fault == FC_STACK_WRITE;
}

static void ask(sitting *seat, survey *found) {
    size_t earlier = seat->captures;
    const json_t *answer = sitting_step(seat, "ask", 1, false);
    if (!answer || found->fault)
        return;
    found->fault = (fc_fault)get_size(answer, "fault");
    found->excused = json_is_true(json_object_get(answer, "limit"));
    found->inexpressible = json_is_true(json_object_get(answer, "inexpressible"));
    found->entries = get_size(answer, "entries");
    found->earlier = earlier;
}

void survey_add_mishap(survey *found, mishap met) {
    if (!met.what)
        return;
    found->mishap = met;
    found->timeable = false;
    if (met.fault) {
        found->fault = met.fault;
        found->excused = false;
        found->earlier = met.captures > 0 ? met.captures - 1 : 0;
    }
}

survey survey_case(const subject *which, const fc_call *call) {
    const char *counter = resource_path(ALLOCATION_COUNTER_LIBRARY);
    worker_options options = {.preloads = {&counter, 1, 1}};
    sitting seat = sitting_begin(which, &options, timing_request("timing", call, 0));
    survey found = {
        .in_process = seat.in_process, .rough_ns = NAN, .allocations = NAN, .bytes = NAN};
    ask(&seat, &found);
    if (!is_harmful(found.fault)) {
        found.rough_ns = rough_ns(&seat);
        count_allocations(&seat, &found);
        /* It is the warm capture that is timed, so that one has to be right too. */
        ask(&seat, &found);
    }
    sitting_end(&seat);
    found.timeable = !is_harmful(found.fault);
    survey_add_mishap(&found, seat.mishap);
    return found;
}
