#include "supervisor/collect/program/baseline_run.h"
#include "supervisor/results/combine.h"
#include "support/keep.h"
#include "support/text.h"

/* Two runs of one program differ a little, as with the time of day. Beyond this share of BASE's
 * places, they did different work. */
static const double most_unreached = 0.1;

/* Returns the module of `in` that has the same code, or NO_MODULE. */
static size_t counterpart(const program_log *in, const program_log *of, size_t module) {
    const logged_module *wanted = &of->modules[module];
    for (size_t i = FIRST_FILE_MODULE;
         module >= FIRST_FILE_MODULE && i < LOG_MODULES && in->modules[i].identity; i++)
        if (in->modules[i].identity == wanted->identity)
            return i;
    return module == GENERATED_MODULE ? module : NO_MODULE;
}

static const place_mark *mark_in(const program_log *base, const program_log *head,
                                 logged_place place) {
    place.module = counterpart(base, head, place.module);
    return program_log_mark(base, place);
}

static bool has_fault(const program_log *log, const place_mark *mark, fc_fault fault) {
    LOG_EACH_RECORD (record, log, mark)
        if (record->fault == fault)
            return true;
    return false;
}

static record_role role_beside(const program_log *base, const program_log *head,
                               const cast_record *cast) {
    const logged_record *record = cast->record;
    const place_mark *site = mark_in(base, head, record->site),
                     *stuck = mark_in(base, head, record->stuck);
    record_role if_shared = cast->role == AS_FINDING ? AS_SHARED : cast->role;
    if (!site || !stuck)
        return cast->role == AS_FINDING ? AS_NOTHING : cast->role;
    if (fc_fault_is_harmful(record->fault) &&
        (has_fault(base, site, record->fault) || has_fault(base, stuck, record->fault)))
        return if_shared;
    if (fc_fault_is_harmful(record->fault))
        return *site & (MARK_JUDGED | MARK_STUCK | MARK_PASSED) ? AS_FINDING : AS_NOTHING;
    if (*stuck & MARK_STUCK)
        return if_shared;
    bool was_right = *site & *stuck & MARK_PASSED;
    return was_right ? AS_FINDING : cast->role == AS_FINDING ? AS_NOTHING : cast->role;
}

/* Counts the places that BASE judged, and those of them that HEAD did not. */
static void count_unreached(const program_log *base, const program_log *head, size_t *judged,
                            size_t *unreached) {
    for (size_t i = FIRST_FILE_MODULE; i < LOG_MODULES && base->modules[i].identity; i++) {
        const logged_module *own = &base->modules[i],
                            *other = &head->modules[counterpart(head, base, i)];
        *judged += own->judged;
        *unreached += own->judged - fc_min(own->judged, other->ran);
    }
}

void baseline_run_compare(const program_run *base, const program_run *head, cast_list *records,
                          fc_results *results) {
    const char *name = head->which->name;
    size_t uncompared = 0, judged = 0, unreached = 0;
    FC_EACH (each, *records) {
        const logged_record *record = each->record;
        /* Under a wrong table, only luck makes a subject right. */
        if (record->state != RECORD_STANDS || fc_fault_is(record->fault, FC_CLASS_INPUT) ||
            text_equal(record->excuse, fc_fault_name(FC_WRONG_TABLE)))
            continue;
        record_role role = role_beside(base->log, head->log, each);
        uncompared += each->role == AS_FINDING && role == AS_NOTHING;
        each->role = role;
    }
    count_unreached(base->log, head->log, &judged, &unreached);
    if (uncompared)
        results_add_omission(
            results, (fc_omission){name, "faults at places that BASE did not reach", uncompared});
    if (unreached)
        results_add_omission(results,
                             (fc_omission){name, "places that only BASE's run reached", unreached});
    if (base->was_stopped || head->was_stopped)
        return;
    if (!text_equal(base->status, head->status))
        KEEP_PUSH(results->gaps, keep_format("the program %s with BASE, but %s with HEAD",
                                             base->status, head->status));
    else if ((double)unreached > most_unreached * (double)judged)
        KEEP_PUSH(
            results->gaps,
            "the program did much less in HEAD's run than in BASE's, as when the first has used up "
            "a pipe or left files behind");
}
