#include "supervisor/timing/paired.h"
#include "support/clock.h"
#include "support/heap.h"
#include "support/interrupt.h"
#include "support/progress.h"
#include "support/random.h"
#include "support/text.h"
#include <sched.h>

enum { BASE, HEAD, SIDES };
enum { FEWEST_TURNS = 3, MOST_TURNS = 31, CONTROL_TURNS = 3 };

/* What is known of one comparison: one sample from each pair of processes. */
typedef struct {
    comparison *of;
    size_t times[SIDES]; /* Captures in one turn. */
    size_t turns;
    double stated_threshold;
    FC_LIST(double) ratios, total_ratios, costs[SIDES];
} paired_samples;

static paired_samples samples_begin(comparison *of) {
    /* A turn is far shorter than a time slice, so that both sides meet the same machine. */
    double turn_ns = of->base.preflight.in_process ? 5e4 : 1e6, round_ns = 0;
    paired_samples self = {.of = of, .stated_threshold = of->threshold};
    for (size_t side = 0; side < SIDES; side++) {
        self.times[side] = timing_captures_in(turn_ns, of->sides[side].preflight.rough_ns);
        round_ns += (double)self.times[side] * of->sides[side].preflight.rough_ns;
    }
    /* Sides of like cost get loops of the same length, so that the loop favours neither. */
    size_t fewer = fc_min(self.times[BASE], self.times[HEAD]);
    if (fc_max(self.times[BASE], self.times[HEAD]) < 4 * fewer)
        self.times[BASE] = self.times[HEAD] = fewer;
    const double pair_ns = 4e7;
    self.turns = fc_min(fc_max(timing_captures_in(pair_ns, round_ns), FEWEST_TURNS), MOST_TURNS);
    return self;
}

static void samples_end(paired_samples *self) {
    free(self->ratios.items);
    free(self->total_ratios.items);
    free(self->costs[BASE].items);
    free(self->costs[HEAD].items);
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

typedef struct {
    double ratio, base_ns, loop_ns; /* Medians over the turns; the first two include the loop. */
    double total_ratio;             /* Of all the turns together. */
} pair_sample;

static pair_sample take_turns(const paired_samples *self, timing_session timers[SIDES],
                              random_source *random) {
    double ratios[MOST_TURNS], base[MOST_TURNS], loop[CONTROL_TURNS], totals[SIDES] = {0};
    /* The first round is not kept: it pays for first calls and cold pages. */
    for (size_t round = 0; round <= self->turns; round++) {
        double ns[SIDES] = {0};
        size_t first = random_below(random, SIDES), second = SIDES - 1 - first;
        ns[first] = session_turn(&timers[first], self->times[first], false);
        ns[second] = session_turn(&timers[second], self->times[second], false);
        if (round > 0) {
            ratios[round - 1] = ns[HEAD] / ns[BASE];
            base[round - 1] = ns[BASE];
            totals[BASE] += ns[BASE];
            totals[HEAD] += ns[HEAD];
        }
    }
    size_t cheaper = self->times[HEAD] > self->times[BASE] ? HEAD : BASE;
    for (size_t i = 0; i < CONTROL_TURNS; i++)
        loop[i] = session_turn(&timers[cheaper], self->times[cheaper], true);
    return (pair_sample){statistics_median(ratios, self->turns),
                         statistics_median(base, self->turns),
                         statistics_median(loop, CONTROL_TURNS), totals[HEAD] / totals[BASE]};
}

static void add_sample(paired_samples *self, pair_sample sample) {
    double base = sample.base_ns, head = base * sample.ratio;
    /* A capture that hides in the shadow of the loop must not make a ratio of two noises. */
    double loop = fmin(sample.loop_ns, fmin(base, head) / 2);
    if (!(base > 0 && head > 0 && isfinite(head))) {
        self->of->obstacle = "the clock is too coarse to time a turn";
        return;
    }
    PUSH(self->ratios, (head - loop) / (base - loop));
    PUSH(self->total_ratios, sample.total_ratio);
    PUSH(self->costs[BASE], base - loop);
    PUSH(self->costs[HEAD], head - loop);
}

static void sample_pair(paired_samples *self, random_source *random) {
    cpu_set_t allowed = keep_to_this_core();
    timing_session timers[SIDES] = {0};
    size_t first = random_below(random, SIDES);
    for (size_t i = 0; i < SIDES; i++) {
        const comparison_side *side = &self->of->sides[i ^ first];
        json_t *request = timing_request("timing", &side->place.call, random_next(random));
        timers[i ^ first] = session_begin(side->subject, NULL, request);
    }
    pair_sample sample = take_turns(self, timers, random);
    for (size_t side = 0; side < SIDES; side++) {
        session_end(&timers[side]);
        if (!interrupt_seen())
            preflight_add_error(&self->of->sides[side].preflight, timers[side].error);
    }
    if (CPU_COUNT(&allowed) > 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
    if (!timers[BASE].error.what && !timers[HEAD].error.what)
        add_sample(self, sample);
}

/* A cost that falls on a few turns only, such as a periodic flush, moves no median of turns. The
 * totals are far noisier, so they take over only while three pairs in four point to such a cost. */
static void consider_totals(paired_samples *self, double risk) {
    comparison *of = self->of;
    double *totals = self->total_ratios.items, limit = 1 + of->threshold;
    of->uneven = of->ratio.high <= limit && statistics_quantile(totals, of->pairs, 0.25) > limit;
    if (!of->uneven)
        return;
    of->ratio = statistics_sequential_median(totals, of->pairs, risk);
    of->head.cost = of->base.cost * of->ratio.middle;
}

static void sum_up(paired_samples *self, double risk) {
    comparison *of = self->of;
    of->pairs = self->ratios.count;
    of->ratio = statistics_sequential_median(self->ratios.items, self->ratios.count, risk);
    for (size_t side = 0; side < SIDES; side++)
        of->sides[side].cost = statistics_median(self->costs[side].items, self->costs[side].count);
    of->threshold = fmax(self->stated_threshold, PAIRED_LEAST_NS / of->base.cost);
    consider_totals(self, risk);
}

static bool is_open(const comparison *one) {
    return comparison_can_be_measured(one) &&
           text_equal(statistics_verdict(one->ratio, one->threshold), "inconclusive");
}

/* One case ends within three seconds, and a suite within a minute. An interpreter starts slowly. */
static double default_budget(const paired_samples *all, size_t count) {
    double each = all[0].of->base.preflight.in_process ? 2 : 15;
    return fmin(each * (double)count, 30);
}

/* Whether there is time for another pair. By default a comparison is not given up before it has had
 * the pairs for an interval, however slowly they come. */
static bool may_go_on(const comparison *one, double spent, double budget, bool by_default) {
    const double longest = 120;
    return spent < budget || (by_default && isinf(one->ratio.high) && spent < longest);
}

void paired_decide(comparison *comparisons, size_t count, uint64_t seed, double budget) {
    FC_LIST(paired_samples) all = {0};
    for (comparison *one = comparisons; one < comparisons + count; one++)
        if (comparison_can_be_measured(one))
            PUSH(all, samples_begin(one));
    bool by_default = budget == 0;
    if (by_default && all.count > 0)
        budget = default_budget(all.items, all.count);

    random_source random = {seed};
    double started = clock_wall_seconds();
    for (size_t sampled = all.count; sampled > 0;) {
        progress_show("timing in pairs", all.count - sampled, all.count);
        sampled = 0;
        FC_EACH (each, all) {
            if (interrupt_seen() || !is_open(each->of) ||
                !may_go_on(each->of, clock_wall_seconds() - started, budget, by_default))
                continue;
            sample_pair(each, &random);
            sum_up(each, PAIRED_RISK / (double)all.count);
            sampled++;
        }
    }
    FC_EACH (each, all)
        samples_end(each);
    free(all.items);
}

bool paired_estimate(comparison *one, uint64_t seed) {
    enum { PAIRS = 3 };
    if (!comparison_can_be_measured(one))
        return false;
    paired_samples samples = samples_begin(one);
    random_source random = {seed};
    for (size_t i = 0; i < PAIRS && comparison_can_be_measured(one) && !interrupt_seen(); i++)
        sample_pair(&samples, &random);
    sum_up(&samples, PAIRED_RISK);
    samples_end(&samples);
    return one->pairs == PAIRS;
}
