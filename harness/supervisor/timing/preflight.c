#include "supervisor/timing/preflight.h"
#include "preload/allocation_counter.h"
#include "support/paths.h"

enum { MOST_CAPTURES = 1 << 20 };

size_t timing_captures_in(double ns, double ns_each) {
    return ns > ns_each ? (size_t)fmin(ns / ns_each, MOST_CAPTURES) : 1;
}

static double rough_ns(timing_session *timer) {
    const double long_enough_ns = 5e4, slowest_ns = 2e9;
    size_t times = 1;
    double ns = session_turn(timer, times, false);
    if (ns < slowest_ns)
        ns = fmin(ns, session_turn(timer, times, false));
    if (ns >= slowest_ns && !timer->error.what)
        timer->error.what = "one capture takes over 2 s, which is too long to time";
    while (ns * (double)times < long_enough_ns && times < MOST_CAPTURES) {
        times *= 8;
        ns = fmin(session_turn(timer, times, false), session_turn(timer, times, false));
    }
    if (ns <= 0 && !timer->error.what)
        timer->error.what = "the clock shows no time for a loop of captures";
    return ns;
}

static void count_allocations(timing_session *timer, preflight *found) {
    const double spend_ns = 2e6;
    size_t times = fc_min(fc_max(timing_captures_in(spend_ns, found->rough_ns), 4), 1024);
    /* The control runs twice, as an interpreter allocates when it first runs any code. */
    session_measure(timer, "allocations", times, true);
    const json_t *reply = session_measure(timer, "allocations", times, true);
    double own_allocations = timing_figure_at(reply, "allocations"),
           own_bytes = timing_figure_at(reply, "bytes"), own_peak = timing_figure_at(reply, "peak");
    reply = session_measure(timer, "allocations", times, false);
    found->counted = times;
    found->stopped_ns = timing_figure_at(reply, "stopped");
    found->peak_bytes = timing_figure_at(reply, "peak") - (own_peak > 0 ? own_peak : 0);
    if (found->peak_bytes < 0)
        found->peak_bytes = 0;
    found->allocations = (timing_figure_at(reply, "allocations") - own_allocations) / (double)times;
    found->bytes = (timing_figure_at(reply, "bytes") - own_bytes) / (double)times;
    if (found->allocations < 0)
        found->allocations = 0;
    if (found->bytes < 0)
        found->bytes = 0;
}

static void ask(timing_session *timer, preflight *found) {
    size_t earlier = timer->captures;
    const json_t *answer = session_measure(timer, "ask", 1, false);
    if (!answer || found->fault)
        return;
    found->fault = (fc_fault)wire_get_size(answer, "fault");
    found->excused = json_is_true(json_object_get(answer, "limit"));
    found->inexpressible = json_is_true(json_object_get(answer, "inexpressible"));
    found->entries = wire_get_size(answer, "entries");
    found->earlier = earlier;
}

void preflight_add_error(preflight *found, timing_error met) {
    if (!met.what)
        return;
    found->error = met;
    found->timeable = false;
    if (met.fault) {
        found->fault = met.fault;
        found->excused = false;
        found->earlier = met.captures > 0 ? met.captures - 1 : 0;
    }
}

preflight preflight_run(const subject *which, const fc_call *call) {
    const char *counter = path_resource(ALLOCATION_COUNTER_LIBRARY);
    worker_options options = {.preloads = {&counter, 1, 1}};
    timing_session timer = session_begin(which, &options, timing_request("timing", call, 0));
    preflight found = {.in_process = timer.in_process,
                       .rough_ns = NAN,
                       .allocations = NAN,
                       .bytes = NAN,
                       .peak_bytes = NAN,
                       .stopped_ns = NAN};
    ask(&timer, &found);
    if (!fc_fault_is_harmful(found.fault)) {
        found.rough_ns = rough_ns(&timer);
        count_allocations(&timer, &found);
        /* It is the warm capture that is timed, so that one has to be right too. */
        ask(&timer, &found);
    }
    session_end(&timer);
    found.timeable = !fc_fault_is_harmful(found.fault);
    preflight_add_error(&found, timer.error);
    return found;
}
