#include "supervisor/check/suspect.h"

#include "support/interrupt.h"
#include "support/keep.h"
#include <math.h>

probe_result suspect_probe(suspect *self, const subject *on, const candidate *tried,
                           bool describe) {
    const fc_vocabulary *vocabulary = &self->job->subject->vocabulary;
    probe_request request = {on,
                             candidate_call(vocabulary, tried),
                             self->after,
                             self->timeout,
                             describe,
                             .wanted = self->fault,
                             .wants_limit = self->status == FAILURE_LIMIT};
    if (self->repeats) {
        request.after = (fc_calls){0};
        KEEP_PUSH(request.after, request.call);
        request.after.items[0].times = self->repeats;
    }
    probe_result result = probe_run(&request);
    self->longest_call = fmax(self->longest_call, result.longest_call);
    self->hangs += result.fault == FC_HANG;
    return result;
}

bool suspect_shows(suspect *self, const candidate *tried) {
    uint32_t bit = fc_fault_bit(self->fault);
    probe_result own = suspect_probe(self, self->job->subject, tried, false);
    if (self->status == FAILURE_LIMIT)
        return own.limits & bit;
    if (!(own.faults & bit) || !self->job->base)
        return own.faults & bit;
    probe_result base = suspect_probe(self, self->job->base->subject, tried, false);
    return base.answered && !(base.faults & bit) == (self->status == FAILURE_NEW);
}

static shrink_answer test(void *context, const candidate *tried) {
    enum { MOST_HANGS = 48 };
    suspect *self = context;
    if (interrupt_seen() || self->hangs >= MOST_HANGS)
        return SHRINK_STOP;
    return suspect_shows(self, tried) ? SHRINK_FAILS : SHRINK_PASSES;
}

void suspect_shrink(suspect *self) {
    const check_settings *settings = self->job->settings;
    /* A pinned case is reported as given, and shrunk only to learn its cause. */
    bool pinned = check_is_one_case(settings);
    shrink_case(&(shrink_rules){.vocabulary = &self->job->subject->vocabulary,
                                .keep_shape = settings->keep_shape,
                                .keep_skip = settings->has_skip && !pinned,
                                .keep_count = settings->has_count && !pinned,
                                .keep_api = settings->apis.count > 0 && pinned,
                                .test = test,
                                .context = self},
                &self->call);
}
