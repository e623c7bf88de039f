#include "supervisor/timing/confirm.h"
#include "supervisor/check/check.h"
#include "supervisor/probe/probe.h"
#include "support/keep.h"

static fc_calls repeated(fc_call call, size_t times) {
    fc_calls calls = {0};
    call.times = fc_min(times, CHECK_MOST_REPEATS);
    if (times > 0)
        KEEP_PUSH(calls, call);
    return calls;
}

size_t confirm_first_call(const subject *which, fc_call call, const preflight *found) {
    probe_request request = {which, call, repeated(call, found->earlier), TIMING_TIMEOUT,
                             .wanted = found->fault};
    return probe_run(&request).first_wrong;
}

static void add_to_check(const fc_check *more, fc_results *results) {
    FC_EACH (check, results->checks) {
        if (!text_equal(check->subject, more->subject))
            continue;
        check->cases += more->cases;
        check->failed += more->failed;
        check->verdict = more->verdict;
        return;
    }
    KEEP_PUSH(results->checks, *more);
}

void confirm_add_finding(const subject *which, fc_call call, size_t calls, fc_results *results) {
    check_settings pinned = {.seed = results->seed,
                             .shape = call.shape,
                             .has_skip = true,
                             .skip = call.skip,
                             .has_count = true,
                             .count = call.count,
                             .after = repeated(call, calls - 1)};
    if (call.api)
        KEEP_PUSH(pinned.apis, call.api);
    subject checked = *which, *only = &checked;
    fc_results again = {0};
    check_subjects(&(subject_list){&only, 1, 1}, &pinned, &again);
    FC_EACH (finding, again.findings)
        KEEP_PUSH(results->findings, *finding);
    if (again.findings.count > 0)
        add_to_check(again.checks.items, results);
}
