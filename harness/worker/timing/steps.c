#include "worker/timing/steps.h"
#include "preload/allocation_counter.h"
#include "protocol/timing.h"
#include "support/memory.h"
#include "support/paths.h"
#include "support/text.h"
#include "worker/timing/google_benchmark.h"

static bool is_control(const json_t *step) {
    return json_is_true(json_object_get(step, "control"));
}

static json_t *step_ask(stage *on, const json_t *step) {
    (void)step;
    stage_answer answer = stage_ask(on);
    if (!answer.answered)
        return json_pack("{ss sb}", "failure", "the API cannot express this query", "inexpressible",
                         true);
    return json_pack("{si sb sI}", "fault", (int)answer.verdict.fault, "limit",
                     answer.verdict.limit != NULL, "entries", (json_int_t)answer.entries);
}

static json_t *step_turn(stage *on, const json_t *step) {
    uint64_t times = get_size(step, "times");
    if (warm_up_captures(times) > 0)
        stage_repeat(on, warm_up_captures(times), is_control(step), &(fc_cost){0}, 1);
    return json_pack("{so}", "ns", figure_to_json(stage_time(on, times, is_control(step))));
}

/* Captures timed one by one, on the wall clock. */
static json_t *step_singles(stage *on, const json_t *step) {
    size_t rounds = get_size(step, "times");
    fc_cost *costs = heap_zeroed(rounds, sizeof *costs);
    stage_repeat(on, 1, is_control(step), costs, rounds);
    json_t *samples = json_array();
    for (size_t i = 0; i < rounds; i++)
        json_array_append_new(samples, figure_to_json(costs[i].ns));
    free(costs);
    return json_pack("{so}", "ns", samples);
}

static double timed_loop(void *on, uint64_t times) {
    return stage_time(on, times, false);
}

static json_t *step_benchmark(stage *on, const json_t *step) {
    void *shim = dlopen(resource_path(BENCHMARK_SHIM_LIBRARY), RTLD_LAZY | RTLD_LOCAL);
    benchmark_function *run = shim ? (benchmark_function *)dlsym(shim, "framecheck_benchmark") : 0;
    if (!run)
        return json_pack("{ss+}", "failure", "cannot load Google Benchmark: ", dlerror());
    stage_time(on, 1, false);
    benchmark_figures figures = run(&(benchmark_job){timed_loop, on, figure_at(step, "seconds")});
    if (figures.iterations == 0)
        return json_pack("{ss}", "failure", "Google Benchmark ran nothing");
    return json_pack("{so sI sI}", "ns", figure_to_json(figures.median_ns), "times",
                     (json_int_t)figures.iterations, "captures",
                     (json_int_t)figures.iterations * BENCHMARK_REPETITIONS);
}

/* An interpreter counts its own objects; anything else is seen by the preloaded counter. */
static json_t *step_allocations(stage *on, const json_t *step) {
    allocation_reader *read_totals = allocation_counter_find();
    if (!read_totals)
        return json_pack("{ss}", "failure", "the allocation counter was not preloaded");
    fc_cost cost;
    allocation_totals before = read_totals();
    stage_repeat(on, get_size(step, "times"), is_control(step), &cost, 1);
    allocation_totals after = read_totals();
    if (!stage_session(on)->family->plugin_symbol)
        return json_pack("{so}", "allocations", figure_to_json(cost.objects));
    return json_pack("{sI sI}", "allocations", (json_int_t)(after.calls - before.calls), "bytes",
                     (json_int_t)(after.bytes - before.bytes));
}

__attribute__((noinline)) void framecheck_instruction_mark(void) {
    __asm__ volatile("");
}

/* One loop between two marks, for Callgrind. */
static json_t *step_marked(stage *on, const json_t *step) {
    uint64_t times = get_size(step, "times");
    bool control = is_control(step);
    framecheck_instruction_mark();
    stage_repeat(on, times, control, &(fc_cost){0}, 1);
    framecheck_instruction_mark();
    return json_object();
}

static const struct {
    const char *name;
    json_t *(*take)(stage *on, const json_t *step);
} steps[] = {
    {"ask", step_ask},
    {"turn", step_turn},
    {"singles", step_singles},
    {"benchmark", step_benchmark},
    {"allocations", step_allocations},
    {"marked", step_marked},
};

json_t *step_take(stage *on, const json_t *step) {
    for (size_t i = 0; i < FC_COUNT(steps); i++)
        if (same_string(steps[i].name, get_string(step, "step")))
            return steps[i].take(on, step);
    return json_pack("{ss}", "failure", "unknown timing step");
}
