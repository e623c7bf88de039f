#include "supervisor/collect/program/program.h"
#include "supervisor/collect/program/records.h"
#include "supervisor/collect/program/run.h"
#include "supervisor/findings/findings.h"
#include "support/interrupt.h"
#include "support/keep.h"
#include "support/problem.h"
#include "support/text.h"
#include <string.h>
#include <unistd.h>

#define EACH_MODULE(index, log)                                                                    \
    for (size_t index = GENERATED_MODULE;                                                          \
         (index) == GENERATED_MODULE || ((index) < LOG_MODULES && (log)->modules[index].identity); \
         (index)++)

static int compare_modules(const void *left, const void *right) {
    const fc_module *a = left, *b = right;
    return a->ran != b->ran ? (a->ran < b->ran ? 1 : -1) : strcmp(a->module, b->module);
}

static void leave_out(collection *to, unjudged_reason reason, size_t places) {
    to->check.skipped += places;
    if (places)
        accounting_note(&to->account.unjudged, reason, places, NULL);
}

static void count_places(const program_log *log, collection *to) {
    static const unjudged_reason reasons[REASONS] = {[NO_KNOWN_CALLER] = UNJUDGED_NO_CALLER,
                                                     [IN_LOADER] = UNJUDGED_IN_LOADER,
                                                     [SUBJECT_CANNOT_REACH] = UNJUDGED_NOT_REACHED};
    fc_check *check = &to->check;
    EACH_MODULE (i, log) {
        const logged_module *each = &log->modules[i];
        if (each->ran)
            KEEP_PUSH(check->modules,
                      (fc_module){records_module_name(log, i), each->ran, .checked = each->judged});
        check->cases += each->judged;
        for (put_off_reason reason = NO_KNOWN_CALLER; reason < REASONS; reason++)
            leave_out(to, reasons[reason], each->put_off[reason]);
    }
    if (check->modules.count)
        qsort(check->modules.items, check->modules.count, sizeof *check->modules.items,
              compare_modules);
    check->deepest = log->deepest;
    if (log->deepest >= LOG_DEEPEST - 1)
        accounting_note(&to->account.unjudged, UNJUDGED_OUTER_FRAMES, 0,
                        keep_format("%d", LOG_DEEPEST));
}

/* A place may have several records that were taken back, and counts once. */
static bool is_last_taken_back(const program_log *log, const logged_record *record) {
    const place_mark *mark = program_log_mark(log, record->site);
    LOG_EACH_RECORD (other, log, mark)
        if (other->state == RECORD_TAKEN_BACK)
            return other == record;
    return false;
}

static void add_failures(const program_log *log, collection *to) {
    for (size_t i = 1; i < fc_min(log->record_count, log->record_room); i++) {
        const logged_record *record = &log->records[i];
        fc_module *in = NULL;
        FC_EACH (module, to->check.modules)
            in = module->module == records_module_name(log, record->site.module) ? module : in;
        if (record->state == RECORD_STANDS) {
            KEEP_PUSH(to->failures, records_as_failure(log, record));
            to->failures.items[to->failures.count - 1].module = in;
        } else if (record->state == RECORD_UNDECIDED) {
            accounting_note(&to->account.unjudged, UNJUDGED_REGISTER_UNDECIDED, 0,
                            records_function(log, record));
        } else if (in && in->checked && is_last_taken_back(log, record)) {
            in->checked--;
            to->check.cases--;
            leave_out(to, UNJUDGED_SWITCHES_STACKS, 1);
        }
    }
}

/* A pattern that matches nothing is most often a misspelling, which must not pass. */
static void note_unmatched(const program_log *log, collection *to) {
    const fc_strings *patterns = &to->settings->program.modules;
    uint32_t matched = 0;
    fc_strings names = {0};
    for (size_t i = FIRST_FILE_MODULE; i < LOG_MODULES && log->modules[i].identity; i++) {
        matched |= log->modules[i].ran ? log->modules[i].patterns : 0;
        if (!text_equal(basename(log->modules[i].path), basename(log->agent)))
            text_list_add_once(&names, basename(log->modules[i].path));
    }
    for (size_t i = 0; i < patterns->count && names.count; i++)
        if (!(matched >> i & 1))
            accounting_note(&to->account.unjudged, UNJUDGED_TROUBLE, 0,
                            keep_format("no code ran in a file named '%s', but only in %s",
                                        patterns->items[i], text_join(&names, ", ")));
}

/* Returns the module of `in` that has the same code, or NO_MODULE. */
static size_t counterpart(const program_log *in, const program_log *of, size_t module) {
    EACH_MODULE (i, in)
        if (module != NO_MODULE && in->modules[i].identity == of->modules[module].identity)
            return i;
    return NO_MODULE;
}

static logged_place place_in_base(const collection *self, logged_place place) {
    place.module = counterpart(self->of_base, self->own, place.module);
    return place;
}

static place_mark mark_of(const program_log *log, logged_place place) {
    const place_mark *mark = program_log_mark(log, place);
    return mark ? *mark : 0;
}

/* Returns the crashes, hangs and overruns that a function of the subject showed at a place. A wrong
 * answer counts only if it is stuck at a call to no code, which has no mark to say so. */
static fc_fault_set faults_at(const program_log *log, logged_place place, bool from_context) {
    const place_mark *mark = program_log_mark(log, place);
    fc_fault_set faults = 0;
    LOG_EACH_RECORD (record, log, mark)
        if (record->from_context == from_context &&
            (fc_fault_is_harmful(record->fault) ||
             (record->stuck.module == NO_MODULE &&
              fc_fault_is(record->fault, FC_CLASS_WRONG_ANSWER))))
            faults |= fc_fault_bit(record->fault);
    return faults;
}

static unjudged_reason ask_base(const collection *self, const collected_failure *at,
                                baseline_cell *cell) {
    const program_log *base = self->of_base;
    const logged_record *record = at->record;
    /* Under a wrong table, only luck makes a subject right. */
    if (fc_fault_is(at->fault, FC_CLASS_INPUT) ||
        text_equal(at->excuse, fc_fault_name(FC_WRONG_TABLE)))
        return UNJUDGED_NONE;
    bool has_no_code = record->stuck.module == NO_MODULE, api = record->from_context;
    logged_place site = place_in_base(self, record->site);
    logged_place stuck = has_no_code ? site : place_in_base(self, record->stuck);
    place_mark at_site = mark_of(base, site), at_stuck = mark_of(base, stuck);
    place_mark passed = program_log_bit(MARK_PASSED, api),
               failed = program_log_bit(MARK_STUCK, api);
    fc_fault_set faults = faults_at(base, site, api) | faults_at(base, stuck, api);
    if (fc_fault_is_harmful(at->fault))
        *cell = (baseline_cell){faults || at_site & (passed | failed), .faults = faults};
    else if (has_no_code ? faults : at_stuck & failed) /* Which wrong answer follows is chance. */
        *cell = (baseline_cell){true, .faults = fc_fault_bit(at->fault)};
    else
        cell->ran = at_site & at_stuck & passed;
    /* A function that only the head exports is held against the truth alone. */
    if (cell->ran || !(base->functions_asked & program_log_bit(1, api)))
        return UNJUDGED_NONE;
    return at_site & MARK_RAN ? UNJUDGED_BASE_NEVER_GOT_THERE : UNJUDGED_BASE_DID_NOT_RUN_IT;
}

static void add_base(const program_run *base, collection *to) {
    const program_log *head = to->own;
    to->of_base = base->log;
    to->ask_base = ask_base;
    to->account.base_ending = base->end.ending;
    EACH_MODULE (i, base->log) {
        size_t judged = base->log->modules[i].judged;
        to->account.judged_on_base += judged;
        to->account.judged_on_base_alone +=
            judged - fc_min(judged, head->modules[counterpart(head, base->log, i)].judged);
    }
    if (base->log->functions_asked & ~head->functions_asked)
        accounting_note(&to->account.unjudged, UNJUDGED_ONLY_IN_BASE, 0, "APIs");
}

/* Returns false, and gives the check a reason, if there was no run. */
static bool run_with(const subject *which, program_run *run, collection *to) {
    fc_problem problem;
    *run = (program_run){.which = which};
    const char *file = run_find_program(&to->settings->program, &problem);
    /* Each run is to read the same input, where that is a file. */
    static off_t start = -1;
    start = start < 0 ? lseek(STDIN_FILENO, 0, SEEK_CUR) : lseek(STDIN_FILENO, start, SEEK_SET);
    if (!file || (!to->check.reason && !run_program(file, to->settings, run, &problem))) {
        if (!problem.unavailable)
            problem_exit_with(&problem);
        to->check.reason = keep_string(problem.message);
    }
    FC_EACH (gap, run->end.gaps)
        accounting_note(&to->account.unjudged, UNJUDGED_TROUBLE, 0, *gap);
    return run->log && !to->check.reason;
}

static collection collect_one(const subject *which, const subject *base,
                              const check_settings *settings) {
    collection made = which ? findings_begin(which, base, settings)
                            : (collection){.settings = settings, .check.subject = "unwind-tables"};
    made.check.family = "program";
    made.check.program = text_command(&settings->program.command);
    program_run before, run;
    if ((base && (!run_with(base, &before, &made) || interrupt_seen())) ||
        !run_with(which, &run, &made))
        return made;
    made.own = run.log;
    made.describe = records_describe;
    made.least_in_a_group = 4;
    made.account.ending = run.end.ending;
    count_places(run.log, &made);
    add_failures(run.log, &made);
    note_unmatched(run.log, &made);
    if (run.end.was_cut_short && settings->seconds > 0)
        accounting_note(&made.account.unjudged, UNJUDGED_OUT_OF_TIME, 0, NULL);
    if (base)
        add_base(&before, &made);
    return made;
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

void program_collect(const subject_list *subjects, const subject *base,
                     const check_settings *settings, collection_list *to) {
    if (settings->apis.count)
        problem_exit(
            FC_EXIT_BAD_INPUT,
            "--api is for the stacks that framecheck builds, and cannot go with a program");
    FC_EACH (which, *subjects)
        require_native(*which);
    if (base)
        require_native(base);
    size_t count = fc_max(subjects->count, 1);
    settings = check_settings_for_runs(settings, count + (base != NULL));
    for (size_t i = 0; i < count && !interrupt_seen(); i++)
        KEEP_PUSH(*to, collect_one(subjects->count ? subjects->items[i] : NULL, base, settings));
}
