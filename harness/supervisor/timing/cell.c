#include "supervisor/timing/cell.h"
#include "supervisor/timing/statistics.h"
#include "support/heap.h"

enum { MOST_SINGLES = 300, TIMER_SINGLES = 30 };

static void add_singles(timing_session *timer, size_t how_many, bool control, cell_samples *to) {
    double ns[MOST_SINGLES];
    size_t taken = session_singles(timer, how_many, control, ns);
    for (size_t i = 0; i < taken; i++)
        PUSH(*to, ns[i]);
}

static double control_ns(timing_session *timer, size_t times) {
    double turns[3];
    for (size_t i = 0; i < FC_COUNT(turns); i++)
        turns[i] = session_turn(timer, times, true);
    return statistics_median(turns, FC_COUNT(turns));
}

/* The empty subject goes first, so that the subject does not pay for waking the loop. */
static double first_call_ns(timing_session *timer) {
    double empty = control_ns(timer, 1);
    return session_less_loop(session_turn(timer, 1, false), empty);
}

static double warm_ns(cell *self, timing_session *timer) {
    /* Short repetitions mostly fit between interruptions. An interpreter's have to take in its
     * share of garbage collection. */
    double seconds = timer->in_process ? 2e-4 : 3e-3;
    const json_t *figures =
        session_send(timer, json_pack("{ss sf}", "measurement", "benchmark", "seconds", seconds));
    double ns = timing_figure_at(figures, "ns");
    size_t times = wire_get_size(figures, "times");
    self->iterations += wire_get_size(figures, "captures");
    return session_less_loop(ns, control_ns(timer, times));
}

static void sample_tail(cell *self, timing_session *timer) {
    const double spend_ns = 3e6;
    size_t singles = fc_min(timing_captures_in(spend_ns, self->preflight.rough_ns), MOST_SINGLES);
    add_singles(timer, TIMER_SINGLES, true, &self->timer);
    session_turn(timer, 1, false);
    add_singles(timer, singles, false, &self->singles);
}

static timing_error sample_alone(cell *self, bool thorough, uint64_t layout) {
    timing_session timer = session_begin_shifted(self->subject, &self->place.call, layout);
    double first = first_call_ns(&timer);
    if (thorough)
        self->shares_pages = session_copy_pages(&timer, NULL);
    double warm = warm_ns(self, &timer);
    if (thorough)
        sample_tail(self, &timer);
    session_end(&timer);
    PUSH(self->first, first);
    PUSH(self->warm, warm);
    return timer.error;
}

/* Each call is a new process already, so there is no warm one, and no tail. */
static timing_error sample_cold(cell *self, uint64_t layout) {
    const double spend_ns = 3e7;
    size_t times = fc_min(timing_captures_in(spend_ns, self->preflight.rough_ns), 8);
    timing_session timer = session_begin_shifted(self->subject, &self->place.call, layout);
    double empty = session_turn(&timer, times, true);
    PUSH(self->warm, session_less_loop(session_turn(&timer, times, false), empty));
    self->iterations += times;
    session_end(&timer);
    return timer.error;
}

static timing_error sample_together(cell *self) {
    const double loop_ns = 3e6;
    size_t times = timing_captures_in(loop_ns, self->preflight.rough_ns);
    json_t *request = timing_request("threads", &self->place.call, 0);
    wire_put_size(request, "threads", self->threads);
    wire_put_size(request, "times", times);
    timing_session timer = session_begin(self->subject, NULL, request);
    PUSH(self->warm, session_less_loop(timing_figure_at(timer.reply, "ns"),
                                       timing_figure_at(timer.reply, "loop_ns")));
    self->iterations += wire_get_size(timer.reply, "captures");
    session_end(&timer);
    return timer.error;
}

void cell_sample(cell *self, bool thorough, uint64_t layout) {
    if (!self->preflight.timeable)
        return;
    bool is_cold = self->subject->vocabulary.effort.cold_depth;
    preflight_add_error(&self->preflight, self->threads > 1 ? sample_together(self)
                                          : is_cold         ? sample_cold(self, layout)
                                                            : sample_alone(self, thorough, layout));
}

static double quantile_of(cell_samples of, double share) {
    return statistics_quantile(of.items, of.count, share);
}

fc_timing cell_finish(cell *self) {
    enum { FEWEST_FOR_P99 = 100 };
    const preflight *found = &self->preflight;
    if (!found->timeable)
        self->warm.count = self->first.count = self->singles.count = self->timer.count = 0;
    double ns = quantile_of(self->warm, 0.5);
    fc_timing timing = {
        .subject = self->subject->name,
        .family = self->subject->family,
        .call = self->place.call,
        .window = self->window,
        .depth = self->place.depth,
        .wrong = found->fault ? fc_fault_name(found->fault) : NULL,
        .ns = ns,
        .ns_low = quantile_of(self->warm, 0),
        .ns_high = quantile_of(self->warm, 1),
        .ns_per_frame = found->entries && !found->fault ? ns / (double)found->entries : NAN,
        .allocations = found->allocations,
        .bytes = found->bytes,
        .peak_bytes = found->peak_bytes,
        .stopped_ns = found->stopped_ns,
        .median_ns = quantile_of(self->singles, 0.5),
        .p99_ns = self->singles.count >= FEWEST_FOR_P99 ? quantile_of(self->singles, 0.99) : NAN,
        .max_ns = quantile_of(self->singles, 1),
        .timer_ns = quantile_of(self->timer, 0.5),
        .first_ns = quantile_of(self->first, 0.5),
        .process_ns = NAN,
        .process_error_ns = NAN,
        .bare_process_ns = NAN,
        .iterations = found->timeable ? self->iterations : 0,
        .threads = self->threads};
    free(self->warm.items);
    free(self->first.items);
    free(self->singles.items);
    free(self->timer.items);
    return timing;
}

static comparison_side side_of(const cell *from) {
    return (comparison_side){from->subject, from->place, from->preflight, NAN};
}

comparison cell_comparison(const cell *base, const cell *head) {
    return comparison_begin(side_of(base), side_of(head), 0);
}
