#include "methods/sample/timing.h"
#include "platform/context.h"
#include "support/clock.h"
#include "support/heap.h"
#include <math.h>

static void ask(monitor *self, const ucontext_t *at, fc_query query) {
    method_request request = *self->request;
    request.query = query;
    uint64_t *room = self->room;
    capture_pair answers = captures_take(&request, at, self->count, &room);
    judge_take_whole(request.judge, &answers.whole);
    judge_answer(request.judge, captures_whole_only(&request) ? &answers.whole : &answers.window);
}

static size_t empty_subject(const ucontext_t *at, void **out, size_t skip, size_t count) {
    (void)at, (void)out, (void)skip, (void)count;
    return 0;
}

static void repeat(const monitor *self, const ucontext_t *at, const fc_order *order,
                   trace_buffer *buffer) {
    const method_request *request = self->request;
    __typeof__(empty_subject) *volatile timed =
        order->control ? empty_subject : request->subject->exports.capture_at;
    native_call call = call_for_window(request->subject, self->count, order->queries[0]);
    void **out = call_timing_buffer(request->subject, &call, buffer);
    activity_enter_subject(request->activity, 0);
    uint64_t start = clock_wall_nanoseconds();
    for (uint64_t left = order->times; left > 0; left--)
        timed(at, out, call.skip, call.count);
    uint64_t end = clock_wall_nanoseconds();
    activity_leave_subject(request->activity);
    fc_driver *driver = request->judge->driver;
    driver->timed(driver, (fc_cost){.ns = (double)(end - start), .objects = NAN});
}

void timing_obey_orders(monitor *self, const sample_post *post) {
    static suspension stop;
    if (!monitor_stop_target(self, post, &stop))
        return;
    judge *judging = self->request->judge;
    trace_buffer buffer = {0};
    judge_by_truth(judging, monitor_truth(self, post, context_pc(stop.context)));
    for (fc_order order; judge_next_order(judging, &order);) {
        if (order.action == FC_ASK)
            ask(self, stop.context, order.queries[0]);
        else
            repeat(self, stop.context, &order, &buffer);
    }
    sampler_resume(&stop);
    free(buffer.items);
}
