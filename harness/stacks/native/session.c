/* The leaf only makes calls, so that nothing of the harness lies between the stack and the subject.
 * Between two calls it comes here, to have the last one judged and to fetch the next. */
#include "stacks/native/session.h"
#include "stacks/guard.h"
#include "stacks/native/windows.h"
#include "support/heap.h"
#include <math.h>
#include <string.h>
#include <time.h>

typedef enum { CALLING_NOTHING, CALLING_QUERY, CALLING_FOR_FULL, CALLING_REPEATEDLY } call_purpose;

typedef struct {
    native_visitor visitor; /* First, so that a visitor is its session. */
    const native_subject *subject;
    fc_driver *driver;
    fc_order order;
    bool has_order;
    size_t index; /* Of the query in hand. */
    bool full_is_reported;
    call_purpose purpose;

    native_windows windows;
    native_addresses held; /* The query's answer, while the full one is fetched. */
    bool held_past_end;
    native_addresses timing_buffer;
    struct timespec started;
} session;

static bool is_plain_call(fc_query query) {
    return native_apis[query.api].ask == NULL;
}

/* Whether the order has a plain call, or a query for another API. */
static bool order_has(const session *self, bool plain) {
    for (size_t i = 0; i < self->order.query_count; i++)
        if (is_plain_call(self->order.queries[i]) == plain)
            return true;
    return false;
}

static bool order_has_full_query(const session *self) {
    for (size_t i = 0; i < self->order.query_count; i++) {
        fc_query query = self->order.queries[i];
        if (is_plain_call(query) && native_is_full_query(&self->windows, query))
            return true;
    }
    return false;
}

static void fetch_order(session *self) {
    self->has_order = self->driver->next(self->driver, &self->order);
    self->index = 0;
    self->full_is_reported = false;
}

static void report(session *self, fc_trace answer, bool overran) {
    fc_query query = self->order.queries[self->index];
    fc_outcome outcome = native_judge_window(&self->windows, query, answer, overran);
    bool is_full = native_is_full_query(&self->windows, query);
    outcome.index = self->index++;
    if (outcome.instead)
        outcome.echo = self->full_is_reported;
    else if (!overran && !is_full)
        outcome.echo = native_repeats_wrong_answer(&self->windows, query, answer) &&
                       (self->full_is_reported || order_has_full_query(self));
    self->full_is_reported |= outcome.instead || is_full;
    self->driver->answered(self->driver, &outcome);
}

static void start_call(session *self, call_purpose purpose, fc_query query, native_call *call) {
    *call = native_arguments(self->subject, self->windows.all, query);
    call->out = (void **)guard_prepare(native_room(self->subject, call));
    self->purpose = purpose;
    fc_enter_subject(self->driver->activity, self->index);
}

/* True if the full answer is needed first, and `call` now asks for it. It is never fetched in
 * advance, or a fault of the first call would hit that and not the query. */
static bool finish_query(session *self, native_call *call) {
    fc_query query = self->order.queries[self->index];
    fc_trace answer;
    bool overran = !native_answer(self->subject, call, &answer);
    if (native_is_full_query(&self->windows, query)) {
        native_take_full_answer(&self->windows, answer, overran);
    } else if (!overran && native_needs_full_answer(&self->windows, query, answer)) {
        native_copy_answer(answer, &self->held);
        self->held_past_end = answer.count == FC_PAST_END;
        start_call(self, CALLING_FOR_FULL, (fc_query){.count = FC_ALL}, call);
        return true;
    }
    report(self, answer, overran);
    return false;
}

static void finish_full(session *self, const native_call *call) {
    fc_trace answer;
    bool overran = !native_answer(self->subject, call, &answer);
    native_take_full_answer(&self->windows, answer, overran);
    ptrdiff_t count = self->held_past_end ? FC_PAST_END : (ptrdiff_t)self->held.count;
    report(self, (fc_trace){count, self->held.items}, false);
}

static size_t empty_subject(void **out, size_t skip, size_t count) {
    (void)out, (void)skip, (void)count;
    return 0;
}

static void start_repeating(session *self, native_call *call) {
    *call = native_arguments(self->subject, self->windows.all, self->order.queries[0]);
    size_t room = native_room(self->subject, call) + 1;
    if (room > self->timing_buffer.count) {
        RESERVE(self->timing_buffer, room);
        memset(self->timing_buffer.items, 0xff, room * sizeof(uint64_t)); /* Faults it in. */
        self->timing_buffer.count = room;
    }
    call->out = (void **)self->timing_buffer.items;
    call->times = fc_max(self->order.times, 1);
    if (self->order.control)
        call->function = empty_subject;
    self->purpose = CALLING_REPEATEDLY;
    fc_enter_subject(self->driver->activity, 0);
    clock_gettime(CLOCK_MONOTONIC, &self->started);
}

static void finish_repeating(session *self) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    fc_leave_subject(self->driver->activity);
    double ns = (double)(now.tv_sec - self->started.tv_sec) * 1e9 +
                (double)(now.tv_nsec - self->started.tv_nsec);
    self->driver->timed(self->driver, (fc_cost){ns, NAN});
    fetch_order(self);
}

/* False when the orders are used up, or the rest of this one is for other APIs. */
static bool start_next(session *self, native_call *call) {
    while (self->has_order && self->order.action == FC_ASK) {
        for (; self->index < self->order.query_count; self->index++) {
            if (is_plain_call(self->order.queries[self->index])) {
                start_call(self, CALLING_QUERY, self->order.queries[self->index], call);
                return true;
            }
        }
        if (order_has(self, false))
            return false;
        fetch_order(self);
    }
    if (self->has_order)
        start_repeating(self, call);
    return self->has_order;
}

static bool next_call(native_visitor *visitor, native_truth truth, native_call *call) {
    session *self = (session *)visitor;
    switch (self->purpose) {
    case CALLING_REPEATEDLY:
        finish_repeating(self);
        break;
    case CALLING_NOTHING:
        self->windows = native_windows_open(truth, &self->subject->traits);
        break;
    case CALLING_QUERY:
        fc_leave_subject(self->driver->activity);
        if (finish_query(self, call))
            return true;
        break;
    case CALLING_FOR_FULL:
        fc_leave_subject(self->driver->activity);
        finish_full(self, call);
        break;
    }
    if (start_next(self, call))
        return true;
    native_windows_close(&self->windows);
    self->purpose = CALLING_NOTHING;
    return false;
}

/* Deep enough to pass through the library that called this, and the answer is not judged. */
static void glance(native_visitor *visitor) {
    enum { GLANCE_ENTRIES = 4, SPARE_ENTRIES = 60 };
    session *self = (session *)visitor;
    void *out[GLANCE_ENTRIES + SPARE_ENTRIES];
    native_call call =
        native_arguments(self->subject, GLANCE_ENTRIES, (fc_query){.count = GLANCE_ENTRIES});
    fc_enter_subject(self->driver->activity, 0);
    call.function(out, call.skip, call.count);
    fc_leave_subject(self->driver->activity);
}

static bool ask_other_apis(session *self, const fc_shape *shape, fc_problem *problem) {
    for (size_t i = 0; i < self->order.query_count; i++) {
        native_request request = {self->subject, shape, self->order.queries[i], i, self->driver};
        if (!is_plain_call(request.query) && !native_apis[request.query.api].ask(&request, problem))
            return false;
    }
    return true;
}

bool native_obey(const native_subject *subject, const fc_shape *shape, fc_driver *driver,
                 fc_problem *problem) {
    session self = {.visitor = {.next_call = next_call, .glance = glance},
                    .subject = subject,
                    .driver = driver};
    bool built = true;
    fetch_order(&self);
    while (built && self.has_order) {
        if (self.order.action == FC_REPEAT || order_has(&self, true))
            built = native_stack_run(shape, &self.visitor, problem);
        if (built && self.has_order) {
            built = ask_other_apis(&self, shape, problem);
            if (built)
                fetch_order(&self);
        }
    }
    free(self.held.items);
    free(self.timing_buffer.items);
    return built;
}
