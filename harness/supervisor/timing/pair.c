#include "supervisor/timing/pair.h"
#include "support/interrupt.h"
#include <sched.h>

enum { BASE, HEAD, SIDES };
enum { MOST_TURNS = 31 };

typedef struct {
    const pair_plan *plan;
    random_source *random;
    timing_session timers[SIDES];
} pair;

/* Runs the statement that follows for each side, in random order. */
#define FOR_BOTH(side, self)                                                                       \
    for (size_t side = random_below((self)->random, SIDES), left = SIDES; left--; (side) ^= 1)

pair_plan pair_plan_for(const comparison *of) {
    /* A turn is far shorter than a time slice, so that both sides meet the same machine. */
    double turn_ns = of->base.preflight.in_process ? 5e4 : 1e6, round_ns = 0;
    pair_plan plan = {.regime = regime_of(of->base.subject)};
    for (size_t side = 0; side < SIDES; side++) {
        plan.times[side] = timing_captures_in(turn_ns, of->sides[side].preflight.rough_ns);
        round_ns += (double)plan.times[side] * of->sides[side].preflight.rough_ns;
    }
    /* Sides of like cost get loops of the same length, so that the loop favours neither. */
    size_t fewer = fc_min(plan.times[BASE], plan.times[HEAD]);
    if (fc_max(plan.times[BASE], plan.times[HEAD]) < 4 * fewer)
        plan.times[BASE] = plan.times[HEAD] = fewer;
    const double pair_ns = 4e7;
    size_t fewest = plan.regime->fewest_turns;
    plan.turns = fc_min(fc_max(timing_captures_in(pair_ns, round_ns), fewest), MOST_TURNS);
    return plan;
}

/* Returns the cores that were allowed before. Workers, and what they start, inherit the choice. */
static cpu_set_t keep_to_this_core(void) {
    cpu_set_t before, one;
    CPU_ZERO(&before);
    CPU_ZERO(&one);
    int core = sched_getcpu();
    if (core >= 0 && core < CPU_SETSIZE && sched_getaffinity(0, sizeof before, &before) == 0) {
        CPU_SET(core, &one);
        sched_setaffinity(0, sizeof one, &one);
    }
    return before;
}

/* A file that both sides map favours neither, and copying the C library would double a pair's cost.
 */
static void copy_pages(pair *self, comparison *of) {
    json_t *files[SIDES] = {0};
    FOR_BOTH (side, self)
        files[side] = session_files(&self->timers[side]);
    FOR_BOTH (side, self) {
        const char *refusal = session_copy_pages(&self->timers[side], files[side ^ 1]);
        of->shares_pages = refusal ? refusal : of->shares_pages;
    }
}

/* The first capture comes first, as it brings in the libraries and the pages that it needs. */
static void warm_up(pair *self, comparison *of, pair_sample *sample) {
    FOR_BOTH (side, self)
        sample->spikes[SPIKE_FIRST_CALL][side] = session_turn(&self->timers[side], 1, false);
    copy_pages(self, of);
    if (self->plan->times[BASE] > 1 || self->plan->times[HEAD] > 1)
        FOR_BOTH (side, self)
            session_turn(&self->timers[side], self->plan->times[side], false);
}

static double loop_ns(pair *self) {
    double turns[MOST_TURNS];
    size_t cheaper = self->plan->times[HEAD] > self->plan->times[BASE] ? HEAD : BASE;
    size_t count = self->plan->regime->control_turns;
    for (size_t i = 0; i < count; i++)
        turns[i] = session_turn(&self->timers[cheaper], self->plan->times[cheaper], true);
    return statistics_median(turns, count);
}

static void take_turns(pair *self, pair_sample *sample) {
    double ratios[MOST_TURNS], base_turns[MOST_TURNS], totals[SIDES] = {0};
    size_t turns = self->plan->turns;
    for (size_t turn = 0; turn < turns; turn++) {
        double ns[SIDES] = {0};
        FOR_BOTH (side, self)
            totals[side] += ns[side] =
                session_turn(&self->timers[side], self->plan->times[side], false);
        ratios[turn] = ns[HEAD] / ns[BASE];
        base_turns[turn] = ns[BASE];
    }
    double base = statistics_median(base_turns, turns),
           head = base * statistics_median(ratios, turns);
    double cheaper = fmin(base, head), loop = cheaper - session_less_loop(cheaper, loop_ns(self));
    sample->base_ns = base - loop;
    sample->head_ns = head - loop;
    sample->total_ratio = totals[HEAD] / totals[BASE];
}

static void time_spikes(pair *self, const comparison *of, pair_sample *sample) {
    double rough_ns = fmax(of->base.preflight.rough_ns, of->head.preflight.rough_ns);
    if (self->plan->spikes[SPIKE_TAIL])
        FOR_BOTH (side, self)
            sample->spikes[SPIKE_TAIL][side] = spike_time_tail(&self->timers[side]);
    if (self->plan->spikes[SPIKE_LONG_RUN])
        FOR_BOTH (side, self)
            sample->spikes[SPIKE_LONG_RUN][side] =
                spike_time_long_run(&self->timers[side], rough_ns);
}

bool pair_take(comparison *of, const pair_plan *plan, random_source *random, pair_sample *sample) {
    cpu_set_t allowed = keep_to_this_core();
    pair self = {.plan = plan, .random = random};
    FOR_BOTH (side, &self)
        self.timers[side] = session_begin_shifted(of->sides[side].subject,
                                                  &of->sides[side].place.call, random_next(random));
    if (plan->regime->warms_up)
        warm_up(&self, of, sample);
    take_turns(&self, sample);
    time_spikes(&self, of, sample);
    FOR_BOTH (side, &self) {
        session_end(&self.timers[side]);
        if (!interrupt_seen())
            preflight_add_error(&of->sides[side].preflight, self.timers[side].error);
    }
    if (CPU_COUNT(&allowed) > 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
    if (self.timers[BASE].error.what || self.timers[HEAD].error.what)
        return false;
    if (!(sample->base_ns > 0 && sample->head_ns > 0 && isfinite(sample->head_ns)))
        of->obstacle = "the clock is too coarse to time a turn";
    return !of->obstacle;
}
