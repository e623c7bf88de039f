/* The timings in Google Benchmark's JSON, for the tools that read it. */
#include "reports/reports.h"
#include "reports/shared/escape.h"
#include "reports/shared/words.h"
#include "support/keep.h"
#include <jansson.h>
#include <math.h>

static json_t *context_of(const fc_results *results) {
    /* Bencher needs the list of caches, though it reads none. */
    json_t *context = json_pack("{ss s[]}", "executable", "framecheck", "caches");
    FC_EACH (fact, results->machine)
        json_object_set_new(context, escape_one_line(fact->name),
                            json_string(escape_one_line(fact->value)));
    return context;
}

/* Tools match runs by this name. */
static const char *name_of(const fc_timing *timing) {
    const char *count = words_query_count(timing->call.count);
    const char *name = keep_format("%s/%s/skip:%zu/count:%s", timing->subject,
                                   words_shape(timing->call.shape), timing->call.skip, count);
    if (timing->call.api)
        name = keep_format("%s/api:%s", name, timing->call.api);
    return escape_one_line(
        timing->threads > 1 ? keep_format("%s/threads:%zu", name, timing->threads) : name);
}

static void add_counter(json_t *run, const char *name, double value) {
    if (isfinite(value))
        json_object_set_new(run, name, json_real(value));
}

/* framecheck times a loop on one clock, so real_time and cpu_time are the same. */
static json_t *run_of(const fc_timing *timing, const char *name, size_t index) {
    json_t *run = json_pack("{ss sI si ss ss si si sI sI sf sf ss}", "name", name, "family_index",
                            (json_int_t)index, "per_family_instance_index", 0, "run_name", name,
                            "run_type", "iteration", "repetitions", 1, "repetition_index", 0,
                            "threads", (json_int_t)fc_max(timing->threads, 1), "iterations",
                            (json_int_t)timing->iterations, "real_time", timing->ns, "cpu_time",
                            timing->ns, "time_unit", "ns");
    add_counter(run, "allocs_per_iter", timing->allocations);
    add_counter(run, "bytes_per_iter", timing->bytes);
    return run;
}

void reports_benchmark_json(FILE *out, const fc_results *results) {
    json_t *runs = json_array();
    FC_EACH (timing, results->timings)
        if (!timing->wrong && isfinite(timing->ns))
            json_array_append_new(runs, run_of(timing, name_of(timing), json_array_size(runs)));
    json_t *root = json_pack("{so so}", "context", context_of(results), "benchmarks", runs);
    json_dumpf(root, out, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    fputc('\n', out);
    json_decref(root);
}
