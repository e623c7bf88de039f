#include "gate/paired.h"
#include "support/clock.h"
#include "support/interrupt.h"
#include "support/memory.h"
#include "support/progress.h"
#include "support/random.h"
#include "support/text.h"
#include <sched.h>

enum { FEWEST_TURNS = 3, MOST_TURNS = 31, CONTROL_TURNS = 3 };

/* What is known of one contest: one sample from each pair of processes. */
typedef struct {
    contest *of;
    size_t times[SIDES]; /* Captures in one turn. */
    size_t turns;
    double stated_threshold;
    FC_LIST(double) ratios, total_ratios, costs[SIDES];
} record;

static record record_begin(contest *of) {
    /* A turn is far shorter than a time slice, so that both sides meet the same machine. */
    double turn_ns = of->surveys[BASE].in_process ? 5e4 : 1e6, round_ns = 0;
    record self = {.of = of, .stated_threshold = of->threshold};
    for (size_t side = 0; side < SIDES; side++) {
        self.times[side] = captures_in(turn_ns, of->surveys[side].rough_ns);
        round_ns += (double)self.times[side] * of->surveys[side].rough_ns;
    }
    /* Near rivals get loops of the same length, so that the loop favours neither. */
    size_t fewer = fc_min(self.times[BASE], self.times[HEAD]);
    if (fc_max(self.times[BASE], self.times[HEAD]) < 4 * fewer)
        self.times[BASE] = self.times[HEAD] = fewer;
    const double pair_ns = 4e7;
    self.turns = fc_min(fc_max(captures_in(pair_ns, round_ns), FEWEST_TURNS), MOST_TURNS);
    return self;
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

static pair_sample take_turns(const record *self, sitting seats[SIDES], random_source *random) {
    double ratios[MOST_TURNS], base[MOST_TURNS], loop[CONTROL_TURNS], totals[SIDES] = {0};
    /* The first round is not kept: it pays for first calls and cold pages. */
    for (size_t round = 0; round <= self->turns; round++) {
        double ns[SIDES] = {0};
        size_t first = random_below(random, SIDES), second = SIDES - 1 - first;
        ns[first] = sitting_turn(&seats[first], self->times[first], false);
        ns[second] = sitting_turn(&seats[second], self->times[second], false);
        if (round > 0) {
            ratios[round - 1] = ns[HEAD] / ns[BASE];
            base[round - 1] = ns[BASE];
            totals[BASE] += ns[BASE];
            totals[HEAD] += ns[HEAD];
        }
    }
    size_t cheaper = self->times[HEAD] > self->times[BASE] ? HEAD : BASE;
    for (size_t i = 0; i < CONTROL_TURNS; i++)
        loop[i] = sitting_turn(&seats[cheaper], self->times[cheaper], true);
    return (pair_sample){sample_median(ratios, self->turns), sample_median(base, self->turns),
                         sample_median(loop, CONTROL_TURNS), totals[HEAD] / totals[BASE]};
}

static void add_sample(record *self, pair_sample sample) {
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

static void sample_pair(const match *game, record *self, random_source *random) {
    cpu_set_t allowed = keep_to_this_core();
    sitting seats[SIDES] = {0};
    size_t first = random_below(random, SIDES);
    for (size_t i = 0; i < SIDES; i++) {
        json_t *request = timing_request("timing", &self->of->place.call, random_next(random));
        seats[i ^ first] = sitting_begin(game->subjects[i ^ first], NULL, request);
    }
    pair_sample sample = take_turns(self, seats, random);
    for (size_t side = 0; side < SIDES; side++) {
        sitting_end(&seats[side]);
        if (!interrupted())
            survey_add_mishap(&self->of->surveys[side], seats[side].mishap);
    }
    if (CPU_COUNT(&allowed) > 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
    if (!seats[BASE].mishap.what && !seats[HEAD].mishap.what)
        add_sample(self, sample);
}

/* A cost that falls on a few turns only, such as a periodic flush, moves no median of turns. The
 * totals are far noisier, so they take over only while three pairs in four point to such a cost. */
static void heed_totals(record *self, double risk) {
    contest *of = self->of;
    double *totals = self->total_ratios.items, limit = 1 + of->threshold;
    of->uneven = of->ratio.high <= limit && sample_quantile(totals, of->pairs, 0.25) > limit;
    if (!of->uneven)
        return;
    of->ratio = sequential_median(totals, of->pairs, risk);
    of->costs[HEAD] = of->costs[BASE] * of->ratio.middle;
}

static void sum_up(record *self, double risk) {
    contest *of = self->of;
    of->pairs = self->ratios.count;
    of->ratio = sequential_median(self->ratios.items, self->ratios.count, risk);
    for (size_t side = 0; side < SIDES; side++)
        of->costs[side] = sample_median(self->costs[side].items, self->costs[side].count);
    of->quiet_cost = sample_quantile(self->costs[BASE].items, of->pairs, 0.1);
    of->threshold = fmax(self->stated_threshold, PAIRED_LEAST_NS / of->costs[BASE]);
    heed_totals(self, risk);
}

static bool is_open(const contest *one) {
    return contest_can_be_measured(one) &&
           same_string(ratio_verdict(one->ratio, one->threshold), "inconclusive");
}

/* One case ends within three seconds, and a suite within a minute. An interpreter starts slowly. */
static double default_budget(const record *records, size_t count) {
    double each = records[0].of->surveys[BASE].in_process ? 2 : 15;
    return fmin(each * (double)count, 30);
}

/* Whether there is time for another pair. By default a contest is not given up before it has had
 * the pairs for an interval, however slowly they come. */
static bool may_go_on(const contest *one, double spent, double budget, bool by_default) {
    const double longest = 120;
    return spent < budget || (by_default && isinf(one->ratio.high) && spent < longest);
}

void paired_measure(match *game, double budget) {
    FC_LIST(record) records = {0};
    FC_EACH (one, game->contests)
        if (contest_can_be_measured(one))
            PUSH(records, record_begin(one));
    bool by_default = budget == 0;
    if (by_default && records.count > 0)
        budget = default_budget(records.items, records.count);

    random_source random = {game->seed};
    double started = wall_seconds();
    for (size_t sampled = records.count; sampled > 0;) {
        progress_show("timing in pairs", records.count - sampled, records.count);
        sampled = 0;
        FC_EACH (each, records) {
            if (interrupted() || !is_open(each->of) ||
                !may_go_on(each->of, wall_seconds() - started, budget, by_default))
                continue;
            sample_pair(game, each, &random);
            sum_up(each, PAIRED_RISK / (double)records.count);
            sampled++;
        }
    }
    FC_EACH (each, records) {
        free(each->ratios.items);
        free(each->total_ratios.items);
        free(each->costs[BASE].items);
        free(each->costs[HEAD].items);
    }
    free(records.items);
}
