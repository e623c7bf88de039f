#include "supervisor/timing/confirm.h"
#include "supervisor/check/check.h"
#include "supervisor/probe/probe.h"
#include "supervisor/results/combine.h"
#include "support/keep.h"

static fc_calls repeated(fc_call call, size_t times) {
    fc_calls calls = {0};
    call.times = fc_min(times, CHECK_MOST_REPEATS);
    if (times > 0)
        KEEP_PUSH(calls, call);
    return calls;
}

probe_request confirm_request(const subject *which, fc_call call, const preflight *found) {
    return (probe_request){which, call, repeated(call, found->earlier), TIMING_TIMEOUT,
                           .wanted = found->fault};
}

bool confirm_add_finding(const subject *which, fc_call call, size_t calls, known_list *known,
                         fc_results *results) {
    check_settings pinned = {.seed = results->seed,
                             .shape = call.shape,
                             .has_skip = true,
                             .skip = call.skip,
                             .has_count = true,
                             .count = call.count,
                             .after = repeated(call, calls - 1),
                             .known = known};
    if (call.api)
        KEEP_PUSH(pinned.apis, call.api);
    fc_results again = {0};
    if (calls > 0)
        check_subjects(&(subject_list){(subject **)&which, 1, 1}, &pinned, &again);
    if (again.findings.count)
        results_add_shard(results, &again);
    return again.findings.count;
}
