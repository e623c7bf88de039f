/* Running a case, and holding the outcome against what it expects. */
#include "replay/case.h"
#include "shapes/shapes.h"
#include "support/interrupt.h"
#include "support/memory.h"
#include "support/problem.h"
#include "support/text.h"
#include <string.h>

static const char *expected_of(const case_subject *listed, const subject *which) {
    FC_EACH (rule, listed->expectations) {
        FC_EACH (prefix, rule->versions)
            if (version_matches(which->version, *prefix))
                return rule->verdict;
        if (!rule->versions.count)
            return rule->verdict;
    }
    return NULL;
}

static bool meets(const char *expected, const fc_strings *faults, bool limited) {
    if (same_string(expected, "limit"))
        return limited && faults->count == 0;
    if (same_string(expected, "pass") || same_string(expected, "fail"))
        return same_string(expected, "pass") == (faults->count == 0);
    return strings_contain(faults, expected);
}

static void check_case(const saved_case *of, subject *which, fc_replay *replay,
                       fc_results *results) {
    fc_results own = {0};
    fc_problem problem;
    if (!check_settings_suit(which, &of->settings, &problem))
        die(FC_EXIT_BAD_INPUT, "%s: %s", of->path, problem.message);
    check_subjects(&(subject_list){&which, 1, 1}, &of->settings, &own);
    fc_check check = own.checks.items[0];
    fc_strings faults = {0};
    FC_EACH (finding, own.findings)
        strings_add_once(&faults, finding->fault);
    bool ran = !same_string(check.verdict, "unavailable") && !own.gaps.count;
    bool met = meets(replay->expected, &faults, own.limits.count > 0);
    const char *faultless = own.limits.count ? "limit" : "pass";
    replay->got = !ran ? check.reason : faults.count ? join(&faults, ", ") : faultless;
    if (!ran)
        return;
    replay->verdict = met ? "pass" : "fail";
    check.verdict = faults.count && met ? "known" : check.verdict;
    FC_EACH (finding, own.findings) {
        finding->known = met;
        finding->note = of->note;
        finding->link = of->link;
        KEEP_PUSH(results->findings, *finding);
    }
    FC_EACH (limit, own.limits)
        KEEP_PUSH(results->limits, *limit);
    KEEP_PUSH(results->checks, check);
}

static void measure_case(const saved_case *of, subject *which, fc_replay *replay,
                         fc_results *results) {
    cost_outcome outcome = cost_limits_try(&of->cost, which, results);
    const char *got = outcome.held ? "pass" : "fail";
    replay->got = outcome.measured ? keep_format("%s: %s", got, outcome.words) : outcome.words;
    if (outcome.measured)
        replay->verdict = same_string(got, replay->expected) ? "pass" : "fail";
}

static fc_replay begin_replay(const saved_case *of, const char *subject_name) {
    return (fc_replay){.name = of->name,
                       .subject = subject_name,
                       .title = of->title,
                       .link = of->link,
                       .basis = of->basis,
                       .verdict = "unavailable"};
}

static void run_on(const saved_case *of, subject *which, const char *expected,
                   fc_results *results) {
    fc_replay replay = begin_replay(of, which->name);
    bool users_own = !which->built_in && !same_string(which->name, which->family);
    replay.optional = which->optional || (of->one_of_many && !users_own);
    replay.expected = expected;
    if (which->unavailable)
        replay.got = which->unavailable;
    else if (!expected)
        replay.got =
            keep_format("the case says nothing of %s", which->version ? which->version : "it");
    else if (of->cost.present)
        measure_case(of, which, &replay, results);
    else
        check_case(of, which, &replay, results);
    KEEP_PUSH(results->replays, replay);
}

static subject_list subjects_of(const saved_case *of, const case_subject *listed) {
    subject_list list = {0};
    fc_problem problem;
    if (!subjects_add(&list, listed->word, of->path, &problem))
        die(FC_EXIT_BAD_INPUT, "%s: %s", of->path, problem.message);
    return list;
}

/* A stand-in takes the verdict of its namesake, or of its version; failing that, it should pass. */
static const char *expected_of_stand_in(const saved_case *of, const subject *instead) {
    FC_EACH (listed, of->subjects) {
        bool by_version = listed->expectations.items[0].versions.count > 0;
        bool kin = same_string(listed->word, instead->name) ||
                   (by_version && (same_string(listed->word, instead->family) || instead->symbol));
        if (kin && expected_of(listed, instead))
            return expected_of(listed, instead);
    }
    return "pass";
}

void case_run(const saved_case *which, subject *instead, fc_results *results) {
    if (!which->settings.shape && !which->cost.present) {
        fc_replay replay = begin_replay(which, "none");
        replay.got = which->note ? which->note : "it has not been reproduced";
        replay.optional = which->one_of_many;
        KEEP_PUSH(results->replays, replay);
        return;
    }
    if (instead) {
        run_on(which, instead, expected_of_stand_in(which, instead), results);
        return;
    }
    if (!which->subjects.count)
        die(FC_EXIT_BAD_INPUT, "%s: it names no 'subjects'; add some, or give --as", which->path);
    FC_EACH (listed, which->subjects) {
        subject_list list = subjects_of(which, listed);
        subjects_prepare(&list);
        FC_EACH (each, list)
            if (!interrupted())
                run_on(which, *each, expected_of(listed, *each), results);
    }
}
