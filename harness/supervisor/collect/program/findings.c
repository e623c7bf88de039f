#include "supervisor/collect/program/findings.h"
#include "stacks/guard.h"
#include "supervisor/isolation/sites.h"
#include "supervisor/isolation/symbols.h"
#include "support/keep.h"
#include "support/text.h"
#include <inttypes.h>
#include <string.h>

const char *findings_module_name(const program_log *log, size_t module) {
    return module == GENERATED_MODULE ? "(generated code)" : log->modules[module].path;
}

static fc_place place_of(const program_log *log, logged_place logged) {
    if (logged.module < FIRST_FILE_MODULE) {
        bool is_poison =
            logged.offset == (logged_place){.offset = GUARD_POISON % (UINT64_C(1) << 50)}.offset;
        return (fc_place){.name = logged.module ? findings_module_name(log, logged.module)
                                  : is_poison   ? "(never written)"
                                              : keep_format("0x%" PRIx64, (uint64_t)logged.offset)};
    }
    fc_place place = {.module = log->modules[logged.module].path,
                      .offset = logged.offset,
                      .is_instruction = logged.is_instruction};
    symbols_resolve(&(fc_places){&place, 1, 1});
    return place;
}

static fc_listing listing_of(const program_log *log, const logged_listing *logged, size_t first) {
    fc_listing listing = {
        .present = true, .length = logged->length, .first = fc_min(first, logged->length)};
    for (size_t i = 0; i < logged->count; i++)
        KEEP_PUSH(listing.places, place_of(log, logged->places[i]));
    return listing;
}

/* The records of one function. */
typedef struct {
    const cast_record *first;
    size_t count, places, times;
    const char *function;
} record_group;

/* What follows a wrong step is rubbish, so which wrong answer it gives is chance. */
static int class_of(const logged_record *record) {
    return fc_fault_is(record->fault, FC_CLASS_WRONG_ANSWER) ? FC_WRONG_FRAME : record->fault;
}

static int compare_numbers(const uint64_t *left, const uint64_t *right, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

static int compare_functions(const logged_record *a, const logged_record *b) {
    int order =
        compare_numbers((uint64_t[]){a->site.module, (uint64_t)class_of(a), a->function},
                        (uint64_t[]){b->site.module, (uint64_t)class_of(b), b->function}, 3);
    return order ? order : strcmp(a->excuse, b->excuse);
}

static int compare_records(const void *left, const void *right) {
    const logged_record *a = ((const cast_record *)left)->record,
                        *b = ((const cast_record *)right)->record;
    int order = compare_functions(a, b);
    return order ? order
                 : compare_numbers((uint64_t[]){program_log_key(a->site), (uint64_t)a},
                                   (uint64_t[]){program_log_key(b->site), (uint64_t)b}, 2);
}

static int compare_groups(const void *left, const void *right) {
    const record_group *a = left, *b = right;
    return a->places != b->places ? (a->places < b->places ? 1 : -1)
                                  : compare_records(a->first, b->first);
}

/* Code with no table may hold many functions, which only its symbols tell apart. */
static const char *function_in_gap(const program_log *log, const logged_record *record) {
    fc_place site = place_of(log, record->site);
    const char *label = sites_label(&site, fc_fault_name(FC_NO_TABLE));
    return keep_format("%s %s", site.name ? site.name : "", label ? label : "");
}

typedef FC_LIST(record_group) group_list;

static group_list groups_of(const program_log *log, cast_list *records) {
    group_list groups = {0};
    if (records->count)
        qsort(records->items, records->count, sizeof *records->items, compare_records);
    FC_EACH (each, *records) {
        const logged_record *record = each->record;
        const char *function = record->fault == FC_NO_TABLE ? function_in_gap(log, record) : NULL;
        record_group *last = groups.count ? &groups.items[groups.count - 1] : NULL;
        bool is_new = !last || compare_functions(last->first->record, record) != 0 ||
                      !text_equal(last->function, function);
        if (is_new)
            PUSH(groups, (record_group){each, .function = function});
        last = &groups.items[groups.count - 1];
        last->count++;
        last->places += is_new || !program_log_same_place(each[-1].record->site, record->site);
        last->times += record->times;
    }
    if (groups.count)
        qsort(groups.items, groups.count, sizeof *groups.items, compare_groups);
    return groups;
}

/* A name that outlasts a rebuild has none of the compiler's suffixes. */
static const char *function_key(const fc_place *site, uint64_t function) {
    if (!site->name)
        return keep_format("0x%" PRIx64, function);
    const char *clone = strstr(site->name, " [clone ");
    size_t length = clone                       ? (size_t)(clone - site->name)
                    : strpbrk(site->name, "(:") ? strlen(site->name)
                                                : strcspn(site->name + 1, ".") + 1;
    return keep_format("%.*s", (int)length, site->name);
}

static const char *what_happened(const logged_record *record) {
    if (record->misses_caller)
        return "Its first entry is not in the function that called it.";
    if (record->fault == FC_HANG)
        return "It did not return.";
    if (record->fault == FC_OVERRUN)
        return "It wrote outside its buffer, or claimed more entries than fit in it.";
    if (record->fault != FC_CRASH && record->stuck.module == NO_MODULE)
        return "This call led to an address with no code, and the callers were lost there.";
    if (record->fault != FC_CRASH)
        return program_log_same_place(record->site, record->stuck)
                   ? ""
                   : "It goes wrong further out, at a frame that it gets past from other places.";
    return record->signal_number
               ? keep_format("It raised SIG%s.", sigabbrev_np(record->signal_number))
               : "It called exit.";
}

static const char *describe_tables(const program_log *log, const logged_record *example,
                                   const record_group *group) {
    char words[256];
    evidence_describe(&example->evidence, words, sizeof words);
    for (const cast_record *each = group->first; each < group->first + group->count; each++) {
        const place_mark *mark = program_log_mark(log, each->record->site);
        LOG_EACH_RECORD (other, log, mark)
            if (*other->excuse && fc_fault_is(other->fault, FC_CLASS_DEATH))
                return keep_format("%s It leads the subject to a %s.", words,
                                   fc_fault_name(other->fault));
    }
    return keep_string(words);
}

static void describe_answer(const program_log *log, const logged_record *record, fc_finding *made) {
    const char *happened = what_happened(record);
    made->detail =
        keep_format("%s%s%s",
                    record->from_context ? "Through framecheck_capture_at."
                    : record->on_other_stack
                        ? "From a signal handler on an alternate stack, whose frames are left out."
                        : "From the handler of a signal, whose frames are left out.",
                    *happened ? " " : "", happened);
    made->actual = listing_of(log, &record->actual, record->first);
    made->actual.present = !fc_fault_is(record->fault, FC_CLASS_DEATH);
    made->hint = *record->hint ? record->hint : NULL;
    if (record->died_at.offset)
        KEEP_PUSH(made->where, place_of(log, record->died_at));
}

/* A wrong frame address says more than a lost register. */
static const logged_record *best_example(const record_group *group) {
    for (const cast_record *each = group->first; each < group->first + group->count; each++)
        if (each->record->evidence.column == STACK_REGISTER ||
            each->record->evidence.column == PC_REGISTER)
            return each->record;
    return group->first->record;
}

static fc_finding finding_of(const program_log *log, const record_group *group, record_role role) {
    const logged_record *record = best_example(group);
    fc_finding made = {.family = "program",
                       .origin = FC_AT_SITE,
                       .fault = fc_fault_name(record->fault),
                       .call = {"", .count = SIZE_MAX},
                       .depth = record->expected.length,
                       .expected = listing_of(log, &record->expected, record->first),
                       .trait = role == AS_LIMIT ? record->excuse : NULL,
                       .known = role == AS_SHARED,
                       .shared = role == AS_SHARED,
                       .site = place_of(log, record->site),
                       .in_code.places = group->places,
                       .in_code.times_seen = group->times};
    bool is_tables = fc_fault_is(record->fault, FC_CLASS_INPUT);
    uint64_t start = record->fault == FC_NO_TABLE ? program_log_key(group->first->record->site)
                                                  : record->function;
    made.in_code.function = function_key(&made.site, start);
    made.code = made.site.module ? sites_code(&made.site, start) : NULL;
    made.label = sites_label(&made.site, made.fault);
    if (is_tables)
        made.detail = describe_tables(log, record, group);
    else
        describe_answer(log, record, &made);
    if (role == AS_FINDING && *record->excuse)
        made.note =
            keep_format("The base is right here, so %s does not excuse it.", record->excuse);
    return made;
}

fc_findings findings_from(const program_log *log, const cast_list *records, record_role role,
                          size_t most) {
    cast_list chosen = {0};
    FC_EACH (each, *records)
        if (each->role == role)
            PUSH(chosen, *each);
    group_list groups = groups_of(log, &chosen);
    fc_findings all = {0};
    for (size_t i = 0; i < fc_min(groups.count, most); i++)
        KEEP_PUSH(all, finding_of(log, &groups.items[i], role));
    free(groups.items);
    free(chosen.items);
    return all;
}
