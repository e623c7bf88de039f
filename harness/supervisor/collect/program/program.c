#include "supervisor/collect/program/program.h"
#include "supervisor/collect/program/baseline_run.h"
#include "supervisor/collect/program/coverage.h"
#include "supervisor/probe/reproduce.h"
#include "supervisor/results/groups.h"
#include "support/interrupt.h"
#include "support/keep.h"
#include "support/problem.h"
#include "support/text.h"
#include <string.h>
#include <unistd.h>

/* A walk by frame pointers is excused in nearly every function. */
enum { LIMITS_KEPT = 20 };

static const char tables_name[] = "unwind-tables";

static fc_check begin_check(const subject *which, const program_settings *settings) {
    return (fc_check){.subject = which ? which->name : tables_name,
                      .family = "program",
                      .version = which ? which->version : NULL,
                      .verdict = FC_PASS,
                      .optional = which && which->optional,
                      .program = text_command(&settings->command)};
}

static void add_unavailable(const subject *which, const program_settings *settings,
                            const char *reason, fc_results *results) {
    fc_check check = begin_check(which, settings);
    check.verdict = FC_UNAVAILABLE;
    check.reason = keep_string(reason);
    KEEP_PUSH(results->checks, check);
}

/* Returns false, with a check that says why, if there was no run. */
static bool run_with(const subject *which, const program_settings *settings, program_run *run,
                     fc_results *results) {
    fc_problem problem;
    *run = (program_run){.which = which};
    const char *file = run_find_program(settings, &problem);
    if (file && which && which->unavailable)
        problem_unavailable(&problem, "%s", which->unavailable);
    /* Each run is to read the same input, where that is a file. */
    static off_t start = -1;
    start = start < 0 ? lseek(STDIN_FILENO, 0, SEEK_CUR) : lseek(STDIN_FILENO, start, SEEK_SET);
    if (file && !(which && which->unavailable) && run_program(file, settings, run, &problem)) {
        FC_EACH (gap, run->gaps)
            text_list_add_once(&results->gaps, *gap);
        return true;
    }
    if (!problem.unavailable)
        problem_exit_with(&problem);
    add_unavailable(which, settings, problem.message, results);
    return false;
}

static record_role role_of(const logged_record *record) {
    if (record->state != RECORD_STANDS ||
        text_equal(record->excuse, fc_fault_name(FC_WRONG_TABLE)) ||
        text_equal(record->excuse, fc_fault_name(FC_NO_TABLE)))
        return AS_NOTHING;
    return fc_fault_is(record->fault, FC_CLASS_INPUT) ? AS_INPUT_FAULT
           : *record->excuse                          ? AS_LIMIT
                                                      : AS_FINDING;
}

static cast_list records_of(const program_log *log) {
    cast_list all = {0};
    for (size_t i = 1; i < fc_min(log->record_count, log->record_room); i++)
        PUSH(all, (cast_record){&log->records[i], role_of(&log->records[i])});
    return all;
}

/* The command checks only the finding's module, unless that has no name. */
static void add_all(fc_findings *to, fc_findings made, const char *name, const subject *base,
                    const subject *which, const program_settings *settings) {
    FC_EACH (finding, made) {
        bool needs_subject =
            !fc_fault_is_named(finding->fault, FC_CLASS_INPUT) || !finding->site.module;
        finding->subject = name;
        finding->group = (size_t)(finding - made.items) + 1;
        finding->reproduce = reproduce_program(
            needs_subject && finding->note ? base : NULL, needs_subject ? which : NULL,
            finding->site.module ? basename(finding->site.module) : NULL, &settings->command);
    }
    groups_append(to, &made);
}

/* Without a subject the tables are what is checked, so only their usual faults are set aside. */
static void sort_out_table_faults(const program_run *run, fc_findings all, fc_findings *findings,
                                  fc_findings *set_aside) {
    FC_EACH (finding, all)
        KEEP_PUSH(*(run->which || finding->label ? set_aside : findings), *finding);
}

static void add_run(const program_run *base, const program_run *run,
                    const program_settings *settings, fc_results *results) {
    fc_check check = begin_check(run->which, settings);
    cast_list records = records_of(run->log);
    if (base)
        baseline_run_compare(base, run, &records, results);
    fc_findings findings = findings_from(run->log, &records, AS_FINDING, SIZE_MAX), set_aside = {0};
    fc_findings shared = findings_from(run->log, &records, AS_SHARED, SIZE_MAX);
    sort_out_table_faults(run, findings_from(run->log, &records, AS_INPUT_FAULT, SIZE_MAX),
                          &findings, &set_aside);
    check.verdict = findings.count ? FC_FAIL : shared.count ? FC_KNOWN : FC_PASS;
    FC_EACH (finding, shared)
        KEEP_PUSH(findings, *finding);
    FC_EACH (finding, findings)
        check.failed += finding->in_code.places;
    const subject *other = base ? base->which : NULL;
    add_all(&results->findings, findings, check.subject, other, run->which, settings);
    add_all(&results->input_faults, set_aside, check.subject, NULL, run->which, settings);
    add_all(&results->limits, findings_from(run->log, &records, AS_LIMIT, LIMITS_KEPT),
            check.subject, NULL, run->which, settings);
    coverage_of_program(run, settings, &records, &check, results);
    KEEP_PUSH(results->checks, check);
    free(records.items);
}

static void require_native(const subject *which) {
    if (which->tool.command.count)
        problem_exit(
            FC_EXIT_BAD_INPUT,
            "%s is a tool, which looks only at parked stacks, and not at a program after --",
            which->name);
    if (!which->unavailable && !text_equal(which->family, "native"))
        problem_exit(FC_EXIT_BAD_INPUT,
                     "%s is a subject for %s stacks; only a native one can be checked in a program",
                     which->name, which->family);
}

void program_check(const subject_list *subjects, const program_settings *settings,
                   fc_results *results) {
    FC_EACH (which, *subjects)
        require_native(*which);
    program_run run;
    for (size_t i = 0; i < fc_max(subjects->count, 1) && !interrupt_seen(); i++)
        if (run_with(subjects->count ? subjects->items[i] : NULL, settings, &run, results))
            add_run(NULL, &run, settings, results);
}

void program_gate(const subject *base, const subject *head, const program_settings *settings,
                  fc_results *results) {
    require_native(base);
    require_native(head);
    program_run before, after;
    if (run_with(base, settings, &before, results) && !interrupt_seen() &&
        run_with(head, settings, &after, results))
        add_run(&before, &after, settings, results);
    KEEP_PUSH(results->notes, "A gate on a program compares correctness; nothing was timed.");
}
