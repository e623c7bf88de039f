/* The terminal report. The verdict comes last, where the eye is when the output stops. */
#include "reports/sections.h"
#include "reports/terminal_page.h"
#include "reports/timing_tables.h"
#include "reports/verdict.h"
#include "reports/words.h"

enum { FINDINGS_SHOWN = 20 };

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
