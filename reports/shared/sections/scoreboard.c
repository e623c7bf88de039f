/* Every subject on one table: what it gets wrong, and what it costs. */
#include "reports/shared/sections/sections.h"
#include "reports/shared/words.h"
#include "support/keep.h"
#include "support/text.h"

typedef enum { WRONG_ANSWERS, HARM, UNSAFE_CALLS, FAULT_COLUMNS } fault_column;

typedef struct {
    size_t groups;
    const fc_finding *first; /* New groups come before known ones. */
} tally;

static fault_column column_of(const fc_finding *finding) {
    fc_fault fault = fc_fault_named(finding->fault);
    if (fc_fault_is_harmful(fault))
        return HARM;
    return fc_fault_is(fault, FC_CLASS_UNSAFE_CALL) || fc_fault_is(fault, FC_CLASS_SIDE_EFFECT)
               ? UNSAFE_CALLS
               : WRONG_ANSWERS;
}

/* A group counts once in each column where it has a finding. */
static void count_group(const grouping_group *group, tally *tallies) {
    const fc_finding *first[FAULT_COLUMNS] = {0};
    first[column_of(group->lead)] = group->lead;
    FC_EACH (other, group->others)
        if (!first[column_of(*other)])
            first[column_of(*other)] = *other;
    for (size_t i = 0; i < FAULT_COLUMNS; i++) {
        tallies[i].groups += first[i] != NULL;
        tallies[i].first = tallies[i].first ? tallies[i].first : first[i];
    }
}

/* What was not looked for stays blank, as "none" would say that it was. */
static void add_tally(table *to, tally found, bool was_looked_for) {
    if (!found.first) {
        table_figure(to, TONE_GOOD, was_looked_for ? "none" : NULL);
        return;
    }
    table_figure(to, found.first->trait || grouping_is_known(found.first) ? TONE_UNSURE : TONE_BAD,
                 words_number(found.groups));
    table_link(to, found.first);
}

static bool was_watched(const fc_check *check) {
    FC_EACH (each, check->methods)
        if (text_equal(each->method, "safety"))
            return true;
    return false;
}

const char *sections_kinds_right(const fc_check *check) {
    size_t right = 0, all = 0;
    FC_EACH (cell, check->kinds) {
        right += text_equal(cell->result, "right");
        all += !text_equal(cell->result, "unavailable");
    }
    /* One API that is wrong on any stack says nothing of the kinds. */
    if (!right && all > 1)
        return "all share a fault";
    return all ? keep_format("%zu of %zu", right, all) : NULL;
}

static void add_row(table *to, const fc_results *results, const fc_check *check,
                    const grouping_list *groups, const grouping_list *limits) {
    tally faults[FAULT_COLUMNS] = {0}, by_design = {0};
    FC_EACH (group, *groups)
        if (text_equal(group->lead->subject, check->subject))
            count_group(group, faults);
    FC_EACH (group, *limits)
        if (text_equal(group->lead->subject, check->subject) && !by_design.groups++)
            by_design.first = group->lead;
    bool ran = check->cases > 0;
    sections_cost cost = sections_cost_of(results, check->subject);
    table_begin_row(to);
    table_text(to, TONE_PLAIN, check->subject);
    table_text(to, TONE_QUIET, words_release(check->version));
    table_text(to, tone_of_verdict(check->verdict), words_check_verdict(results, check));
    table_figure(to, TONE_PLAIN, sections_kinds_right(check));
    add_tally(to, faults[WRONG_ANSWERS], ran);
    add_tally(to, faults[HARM], ran);
    add_tally(to, faults[UNSAFE_CALLS], ran && was_watched(check));
    add_tally(to, by_design, ran);
    table_figure(to, TONE_PLAIN, words_duration(cost.per_frame_ns));
    table_figure(to, TONE_PLAIN, words_duration(cost.first_answer_ns));
}

/* Real software comes first, and what could not run last. */
static int rank_of(const fc_check *check) {
    return check->verdict == FC_UNAVAILABLE ? 2 : !check->version;
}

void sections_scoreboard(page *to, const fc_results *results) {
    if (results->checks.count < 2 || results->command == FC_REPLAY)
        return;
    grouping_list groups = grouping_all(&results->findings),
                  limits = grouping_all(&results->limits);
    table rows = {0};
    TABLE_TITLES(&rows, "subject", "version", "verdict", "kinds of frame right", "wrong answers",
                 "crashes, hangs, overruns", "unsafe in a signal handler", "limits by design",
                 "time per frame", "first answer");
    for (int rank = 0; rank <= 2; rank++)
        FC_EACH (check, results->checks)
            if (rank_of(check) == rank)
                add_row(&rows, results, check, &groups, &limits);
    page_table(to, "Scoreboard", &rows);
    page_sentence(
        to, TONE_QUIET,
        "Faults are counted by cause, and a blank was not measured. Times are for a plain "
        "stack of up to 1,000 frames; the first answer is that of a new process.");
}
