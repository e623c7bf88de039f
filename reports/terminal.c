/* The terminal report. The verdict comes last, where the eye is when the output stops. */
#include "reports/sections.h"
#include "reports/terminal_page.h"
#include "reports/timing_tables.h"
#include "reports/verdict.h"
#include "reports/words.h"

enum { FINDINGS_SHOWN = 20, FINDINGS_ON_ONE_SCREEN = 3 };

static bool any_kind_goes_wrong(const fc_results *results) {
    FC_EACH (check, results->checks)
        FC_EACH (cell, check->kinds)
            if (!words_equal(cell->result, "right"))
                return true;
    return false;
}

static void write_everything(page *to, const fc_results *results) {
    write_findings(to, results, false, FINDINGS_SHOWN);
    if (known_findings_are_the_point(results))
        write_findings(to, results, true, FINDINGS_SHOWN);
    else
        write_known(to, results);
    write_differences(to, results);
    write_limits(to, results);
    write_gone(to, results);
    if (results->checks.count > 1 && any_kind_goes_wrong(results) && !results->replays.count)
        write_kinds(to, results);
    write_interruptions(to, results);
    write_safety_by_call(to, results);
    write_safety(to, results);
    write_checks(to, results);
    write_check_notes(to, results);
    write_replays(to, results);
    write_timings(to, results);
    write_comparisons(to, results);
}

/* Such as "known: truncated, crash", or why the subject did not run. */
static const char *remark_on(const fc_results *results, const fc_check *check) {
    fc_strings faults = {0}, traits = {0};
    FC_EACH (finding, results->findings)
        if (words_equal(finding->subject, check->subject))
            words_add_once(&faults, fault_words(finding->fault));
    FC_EACH (limit, results->limits)
        if (words_equal(limit->subject, check->subject) && limit->trait)
            words_add_once(&traits, limit->trait);
    if (traits.count)
        REPORT_PUSH(faults, phrase("limit: %s", words_joined(&traits, " ")));
    return words_shortened(check->reason ? check->reason : words_joined(&faults, ", "), 70);
}

static void write_subject_lines(page *to, const fc_results *results, bool headline) {
    table lines = {0};
    TABLE_TITLES(&lines, "", "", "", "per frame", "first call", "");
    FC_EACH (check, results->checks) {
        if (check->headline != headline)
            continue;
        table_begin_row(&lines);
        table_text(&lines, TONE_PLAIN, check->subject);
        table_text(&lines, verdict_tone(check->verdict), check->verdict);
        table_figure(&lines, TONE_PLAIN, check->cases ? counted(check->cases, "case") : NULL);
        add_per_frame_cells(&lines, results, check->subject);
        table_text(&lines, TONE_QUIET, remark_on(results, check));
    }
    page_table(to, headline ? "Three ways to capture part of a backtrace" : "Other subjects",
               &lines);
}

static void write_example(page *to, const fc_results *results) {
    if (results->differences.count) {
        write_differences(to, results);
        return;
    }
    FC_EACH (finding, results->findings)
        if (finding->known && words_equal(finding->fault, fc_fault_name(FC_MISSING_FRAME))) {
            write_finding(to, finding);
            return;
        }
}

static void write_one_screen(page *to, const fc_results *results) {
    write_subject_lines(to, results, true);
    write_example(to, results);
    write_headline_timings(to, results);
    write_subject_lines(to, results, false);
    write_safety(to, results);
    write_gone(to, results);
    fc_results surprises = {0};
    FC_EACH (replay, results->replays)
        if (words_equal(replay->verdict, "fail"))
            REPORT_PUSH(surprises.replays, *replay);
    write_replays(to, &surprises);
    write_findings(to, results, false, FINDINGS_ON_ONE_SCREEN);
}

void report_terminal(FILE *out, const fc_results *results, terminal_style style) {
    page to = terminal_page(out, style);
    if (words_equal(results->command, "run"))
        write_one_screen(&to, results);
    else
        write_everything(&to, results);

    verdict overall = verdict_of(results);
    const char *identity = run_identity(results);
    to.format->begin_card(&to, overall.mood, overall.word,
                          *identity ? phrase("%s  (%s)", overall.summary, identity)
                                    : overall.summary);
    write_notes(&to, results);
    to.format->end_card(&to);
}
