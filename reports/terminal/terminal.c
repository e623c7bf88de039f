/* The terminal report. The verdict comes last, where the eye is when the output stops. */
#include "reports/shared/sections/sections.h"
#include "reports/shared/verdict.h"
#include "reports/shared/words.h"
#include "reports/terminal/one_screen.h"
#include "reports/terminal/terminal_page.h"
#include "support/keep.h"
#include "support/text.h"

enum { FINDINGS_SHOWN = 20 };

static bool any_kind_goes_wrong(const fc_results *results) {
    FC_EACH (check, results->checks)
        FC_EACH (cell, check->kinds)
            if (!text_equal(cell->result, "right"))
                return true;
    return false;
}

static void write_everything(page *to, const fc_results *results) {
    sections_findings(to, results, false, FINDINGS_SHOWN);
    if (sections_show_known_in_full(results))
        sections_findings(to, results, true, FINDINGS_SHOWN);
    else
        sections_known(to, results);
    sections_differences(to, results);
    sections_limits(to, results);
    sections_gone(to, results);
    sections_input_faults(to, results);
    sections_programs(to, results);
    if (results->checks.count > 1 && any_kind_goes_wrong(results) && !results->replays.count)
        sections_kinds(to, results);
    sections_interruptions(to, results);
    sections_safety_by_call(to, results);
    sections_safety(to, results);
    sections_checks(to, results);
    sections_check_notes(to, results);
    sections_replays(to, results);
    sections_timings(to, results);
    sections_comparisons(to, results);
}

void reports_terminal(FILE *out, const fc_results *results, reports_terminal_style style) {
    bool is_run = results->command == FC_RUN;
    if (is_run && (!style.columns || style.columns > ONE_SCREEN_COLUMNS))
        style.columns = ONE_SCREEN_COLUMNS;
    page to = terminal_page(out, style);
    if (is_run)
        terminal_one_screen(&to, results);
    else
        write_everything(&to, results);

    verdict overall = verdict_of(results);
    const char *identity = words_run_identity(results);
    const char *gap = style.columns ? " " : "  "; /* A line may break there. */
    const char *line =
        *identity ? keep_format("%s%s(%s)", overall.summary, gap, identity) : overall.summary;
    to.format->begin_card(&to, (page_card){overall.mood, overall.word, line, NULL});
    sections_notes(&to, results);
    to.format->end_card(&to);
}
