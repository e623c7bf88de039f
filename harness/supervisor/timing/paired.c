#include "supervisor/timing/paired.h"
#include "supervisor/timing/pair.h"
#include "support/clock.h"
#include "support/heap.h"
#include "support/interrupt.h"
#include "support/progress.h"
#include "support/text.h"

/* What is known of one comparison: one sample from each pair of processes. */
typedef struct {
    comparison *of;
    pair_plan plan;
    double stated_threshold;
    FC_LIST(double) ratios, total_ratios, base_costs, head_costs;
} paired_samples;

static paired_samples samples_begin(comparison *of) {
    return (paired_samples){of, pair_plan_for(of), .stated_threshold = of->threshold};
}

static void samples_end(paired_samples *self) {
    free(self->ratios.items);
    free(self->total_ratios.items);
    free(self->base_costs.items);
    free(self->head_costs.items);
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

static void add_sample(paired_samples *self, const pair_sample *sample, double risk) {
    comparison *of = self->of;
    PUSH(self->ratios, sample->head_ns / sample->base_ns);
    PUSH(self->total_ratios, sample->total_ratio);
    PUSH(self->base_costs, sample->base_ns);
    PUSH(self->head_costs, sample->head_ns);
    of->pairs++;
    of->ratio = statistics_sequential_median(self->ratios.items, of->pairs, risk);
    of->base.cost = statistics_median(self->base_costs.items, of->pairs);
    of->head.cost = statistics_median(self->head_costs.items, of->pairs);
    of->threshold = fmax(self->stated_threshold, PAIRED_LEAST_NS / of->base.cost);
    consider_totals(self, risk);
}

static bool has_verdict(const comparison *one, fc_verdict verdict) {
    return statistics_verdict(one->ratio, one->threshold) == verdict;
}

/* A verdict on time stands once it is reached, so pairs that are taken for a spike cannot undo it.
 */
static void take_pair(paired_samples *self, random_source *random, double risk) {
    spike *spikes = self->of->spikes;
    bool undecided = has_verdict(self->of, FC_INCONCLUSIVE);
    for (size_t kind = 0; kind < SPIKE_KINDS; kind++)
        self->plan.spikes[kind] = (undecided ? spike_is_urgent : spike_is_open)(&spikes[kind]);
    pair_sample sample;
    if (!pair_take(self->of, &self->plan, random, &sample))
        return;
    if (undecided)
        add_sample(self, &sample, risk);
    for (size_t kind = 0; kind < SPIKE_KINDS; kind++)
        if (self->plan.spikes[kind])
            spike_add(&spikes[kind], sample.spikes[kind][0], sample.spikes[kind][1], risk);
}

static bool is_open(const comparison *one) {
    bool open = has_verdict(one, FC_INCONCLUSIVE);
    for (size_t kind = 0; kind < SPIKE_KINDS; kind++)
        open |= spike_is_open(&one->spikes[kind]) && !has_verdict(one, FC_SLOWER);
    return open && comparison_can_be_measured(one);
}

static double default_budget(const paired_samples *all, size_t count) {
    const regime *timed = all[0].plan.regime;
    double each =
        all[0].of->base.preflight.in_process ? timed->seconds_in_process : timed->seconds_elsewhere;
    return fmin(each * (double)count, timed->most_seconds);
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
            take_pair(each, &random, PAIRED_RISK / (double)all.count);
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
        take_pair(&samples, &random, PAIRED_RISK);
    samples_end(&samples);
    return one->pairs == PAIRS;
}
