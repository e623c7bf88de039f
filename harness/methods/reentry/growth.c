#include "methods/reentry/growth.h"
#include "core/shapes/shapes.h"
#include "methods/shared/fresh_thread.h"
#include "support/clock.h"
#include "support/heap.h"

enum { NEW_SITES = 10000, ATTEMPTS = 12 };

typedef struct {
    native_visitor visitor;
    native_call call;
} single_call;

typedef struct {
    interrupter base;
    query_score *score;
    fc_problem *problem;
    fc_shape sites;
    single_call inner;
    size_t moment; /* The interruption at which the sites are captured. */
    bool fine, too_slow;
} growth_attempt;

static bool call_once(native_visitor *visitor, fc_truth truth, native_call *call) {
    (void)truth;
    bool first = !call->function;
    *call = ((single_call *)visitor)->call;
    return first;
}

static bool grow_at_moment(interrupter *base) {
    growth_attempt *self = (growth_attempt *)base;
    if (base->count == self->moment)
        self->fine =
            captures_build(self->score->request, &self->sites, &self->inner.visitor, self->problem);
    return base->count < self->moment;
}

static void attempt(void *state) {
    growth_attempt *self = state;
    if (!interruption_run(self->score, &self->base, self->problem))
        self->fine = false;
}

/* A tenth of the sites foretells whether all of them would look like a hang. */
static void try_a_tenth(void *state) {
    const double affordable = 0.025;
    growth_attempt *self = state;
    const method_request *request = self->score->request;
    fc_shape tenth = {self->sites.items, NEW_SITES / 10, 0};
    double start = clock_seconds(CLOCK_THREAD_CPUTIME_ID);
    activity_enter_subject(request->activity, request->index);
    self->fine = captures_build(request, &tenth, &self->inner.visitor, self->problem);
    activity_leave_subject(request->activity);
    self->too_slow = clock_seconds(CLOCK_THREAD_CPUTIME_ID) - start > affordable;
}

/* Such a table grows once in a thread, so each attempt has a new one. The first never reaches its
 * moment, and so counts the instructions. */
bool growth_interrupt(query_score *score, entry_point entry, fc_problem *problem) {
    growth_attempt self = {
        .base = {grow_at_moment, entry,
                 "This capture was interrupted by one through 10,000 new call sites."},
        .score = score,
        .problem = problem,
        .inner = {{.next_call = call_once},
                  call_within(score->request->subject, NEW_SITES, (fc_query){.count = FC_ALL})},
        .moment = SIZE_MAX,
        .fine = true};
    self.inner.call.out = heap_zeroed((size_t)2 * NEW_SITES, sizeof(void *));
    shape_add(&self.sites, score->request->source->machine->new_call_site, NEW_SITES);
    bool ran = fresh_thread_run(try_a_tenth, &self, problem) &&
               (self.too_slow || fresh_thread_run(attempt, &self, problem));
    size_t instructions = self.base.count;
    for (size_t i = 1; ran && self.fine && !self.too_slow && i <= ATTEMPTS; i++) {
        self.moment = instructions * i / (ATTEMPTS + 1);
        ran = fresh_thread_run(attempt, &self, problem);
    }
    free(self.sites.items);
    free(self.inner.call.out);
    return ran && self.fine;
}
