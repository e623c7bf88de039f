/* framecheck bench */
#include "supervisor/timing/bench.h"
#include "cli/commands.h"
#include "supervisor/catalog/catalog.h"
#include "support/keep.h"
#include "support/problem.h"

timing_pins command_timing_pins(const options *given) {
    const check_settings *case_flags = &given->check;
    return (timing_pins){.shape = case_flags->shape,
                         .built_with = case_flags->built_with,
                         .api = case_flags->apis.count ? case_flags->apis.items[0] : NULL,
                         .has_skip = case_flags->has_skip,
                         .has_count = case_flags->has_count,
                         .skip = case_flags->skip,
                         .count = case_flags->count};
}

/* A check of a subject that cannot run does nothing but say so, and why. */
static void report_unavailable(const subject_list *subjects, fc_results *results) {
    subject_list absent = {0};
    FC_EACH (each, *subjects)
        if ((*each)->unavailable)
            KEEP_PUSH(absent, *each);
    if (absent.count > 0)
        check_subjects(&absent, &(check_settings){0}, results);
}

void command_bench(const options *given, fc_results *results) {
    if (given->check.apis.count > 1)
        problem_exit(FC_EXIT_BAD_INPUT, "bench times one --api at a time");
    subject_list subjects = catalog_from_words(&given->words);
    subjects = command_with_further_families(&subjects, given);
    bench_settings settings = {
        .seed = given->check.seed, .pins = command_timing_pins(given), .threads = given->threads};
    bench_subjects(&subjects, &settings, results);
    report_unavailable(&subjects, results);
}
