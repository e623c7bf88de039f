/* The requests "timing", which holds a conversation on one live stack, and "once". */
#include "protocol/timing.h"
#include "support/random.h"
#include "support/text.h"
#include "worker/timing/measurement.h"
#include "worker/timing/timed_case.h"
#include <alloca.h>
#include <stdlib.h>

static void converse(timed_stack *on) {
    serve_send(json_pack("{sb}", "in_process", timed_stack_session(on)->subject.in_process));
    json_t *request = serve_receive();
    while (!text_equal(wire_get_string(request, "measurement"), "leave")) {
        json_t *reply = measurement_take(on, request);
        json_decref(request);
        serve_send(reply);
        request = serve_receive();
    }
    json_decref(request);
}

static json_t *run_script(worker_session *session, const json_t *request,
                          void (*script)(timed_stack *), fc_problem *problem) {
    /* Where buffers lie within a page changes their speed. Shifting them turns that bias into
     * noise. */
    enum { PAGE_BYTES = 4096 };
    random_source layout = {wire_get_size(request, "layout")};
    void *heap_shift = malloc(PAGE_BYTES + random_below(&layout, PAGE_BYTES));
    void *stack_shift = alloca(1 + random_below(&layout, PAGE_BYTES));
    __asm__ volatile("" : : "r"(heap_shift), "r"(stack_shift));

    timed_case wanted = {0};
    bool done = timed_case_read(session, request, &wanted, problem) &&
                timed_stack_run(session, &wanted.shape, wanted.query, script, problem);
    free(wanted.shape.items);
    free(heap_shift);
    return done ? json_object() : NULL;
}

json_t *serve_timing(worker_session *session, const json_t *request, fc_problem *problem) {
    return run_script(session, request, converse, problem);
}

static void capture_once(timed_stack *on) {
    timed_stack_repeat(on, 1, false, &(fc_cost){0}, 1);
}

static void capture_nothing(timed_stack *on) {
    timed_stack_repeat(on, 1, true, &(fc_cost){0}, 1);
}

json_t *serve_once(worker_session *session, const json_t *request, fc_problem *problem) {
    bool control = wire_get_size(request, "control");
    return run_script(session, request, control ? capture_nothing : capture_once, problem);
}
