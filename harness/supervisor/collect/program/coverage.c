#include "supervisor/collect/program/coverage.h"
#include "supervisor/results/combine.h"
#include "support/keep.h"
#include "support/text.h"
#include <string.h>

static const char *const reasons[REASONS] = {
    [NO_KNOWN_CALLER] = "places with no known caller",
    [IN_LOADER] = "places that ran only while the loader was busy",
    [SUBJECT_CANNOT_REACH] = "places that the subject never got to"};

/* A place may have several records, of which the newest that is alike counts for it. */
static bool counts_for_place(const program_log *log, const cast_list *all,
                             const cast_record *cast) {
    const place_mark *mark = program_log_mark(log, cast->record->site);
    LOG_EACH_RECORD (other, log, mark) {
        size_t index = (size_t)(other - log->records) - 1;
        if (index < all->count && all->items[index].role == cast->role &&
            other->state == cast->record->state)
            return other == cast->record;
    }
    return true;
}

static size_t count_records(const program_log *log, const cast_list *records, fc_module *modules) {
    size_t taken_back = 0;
    FC_EACH (each, *records) {
        fc_module *in = &modules[each->record->site.module];
        if (!counts_for_place(log, records, each))
            continue;
        in->wrong += each->role == AS_FINDING || each->role == AS_SHARED;
        in->limited += each->role == AS_LIMIT;
        in->input_faults += each->role == AS_INPUT_FAULT;
        if (each->record->state == RECORD_TAKEN_BACK && in->checked) {
            in->checked--;
            taken_back++;
        }
    }
    return taken_back;
}

static int compare_modules(const void *left, const void *right) {
    const fc_module *a = left, *b = right;
    return a->ran != b->ran ? (a->ran < b->ran ? 1 : -1) : strcmp(a->module, b->module);
}

/* A pattern that matches nothing is most often a misspelling, which must not pass. */
static void add_unmatched(const program_log *log, const program_settings *settings,
                          fc_results *results) {
    uint32_t matched = 0;
    fc_strings names = {0};
    for (size_t i = FIRST_FILE_MODULE; i < LOG_MODULES && log->modules[i].identity; i++) {
        matched |= log->modules[i].ran ? log->modules[i].patterns : 0;
        if (!text_equal(basename(log->modules[i].path), basename(log->agent)))
            text_list_add_once(&names, basename(log->modules[i].path));
    }
    for (size_t i = 0; i < settings->modules.count && names.count; i++)
        if (!(matched >> i & 1))
            text_list_add_once(&results->gaps,
                               keep_format("no code ran in a file named '%s', but only in %s",
                                           settings->modules.items[i], text_join(&names, ", ")));
}

static void leave_out(fc_check *check, const char *what, size_t places, fc_results *results) {
    check->skipped += places;
    if (places)
        results_add_omission(results, (fc_omission){check->subject, what, places});
}

void coverage_of_program(const program_run *run, const program_settings *settings,
                         const cast_list *records, fc_check *check, fc_results *results) {
    const program_log *log = run->log;
    fc_module *modules = heap_zeroed(LOG_MODULES, sizeof *modules);
    size_t put_off[REASONS] = {0};
    for (size_t i = GENERATED_MODULE;
         i == GENERATED_MODULE || (i < LOG_MODULES && log->modules[i].identity); i++) {
        const logged_module *each = &log->modules[i];
        modules[i] = (fc_module){findings_module_name(log, i), each->ran, .checked = each->judged};
        for (put_off_reason reason = NO_KNOWN_CALLER; reason < REASONS; reason++)
            put_off[reason] += each->put_off[reason];
    }
    size_t taken_back = count_records(log, records, modules);
    for (const fc_module *each = modules; each < modules + LOG_MODULES; each++)
        if (each->ran) {
            KEEP_PUSH(check->modules, *each);
            check->cases += each->checked;
            check->limited += each->limited;
        }
    free(modules);
    if (check->modules.count)
        qsort(check->modules.items, check->modules.count, sizeof *check->modules.items,
              compare_modules);
    for (put_off_reason reason = NO_KNOWN_CALLER; reason < REASONS; reason++)
        leave_out(check, reasons[reason], put_off[reason], results);
    leave_out(check, "places in functions that switch stacks", taken_back, results);
    check->deepest = log->deepest;
    check->program_status = run->status;
    if (log->deepest >= LOG_DEEPEST - 1)
        results_add_omission(
            results, (fc_omission){check->subject,
                                   keep_format("frames beyond the innermost %d", LOG_DEEPEST), 0});
    if (run->was_stopped && settings->seconds > 0)
        results_add_omission(results,
                             (fc_omission){check->subject, "what did not fit in --time", 0});
    add_unmatched(log, settings, results);
}
