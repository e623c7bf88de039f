/* What `run` shows in a terminal: a line for each subject, one example, and one table of latency.
 */
#include "reports/sections.h"
#include "reports/timing_tables.h"
#include "reports/verdict.h"
#include "reports/words.h"

enum { FINDINGS_SHOWN = 3, REMARK_BYTES = 60, KEYS_A_LINE = 9 };

static bool is_in_grid(const fc_check *check) {
    return words_equal(check->family, "native") && check->kinds.count;
}

/* Such as "truncated, crash", or why the subject did not run. */
static const char *remark_on(const fc_results *results, const fc_check *check) {
    fc_strings faults = {0};
    FC_EACH (finding, results->findings)
        if (words_equal(finding->subject, check->subject))
            words_add_once(&faults, fault_words(finding->fault));
    return words_shortened(check->reason ? check->reason : words_joined(&faults, ", "),
                           REMARK_BYTES);
}

static void begin_line(table *to, const fc_results *results, const fc_check *check) {
    table_begin_row(to);
    table_text(to, TONE_PLAIN, check->subject);
    table_text(to, verdict_tone(check->verdict), check->verdict);
    add_per_frame_cells(to, results, check->subject);
}

static void write_subject_lines(page *to, const fc_results *results, bool headline) {
    table lines = {0};
    TABLE_TITLES(&lines, "", "", "per frame: warm", "first", "");
    FC_EACH (check, results->checks) {
        if (check->headline != headline || is_in_grid(check))
            continue;
        const char *remark = remark_on(results, check);
        begin_line(&lines, results, check);
        table_text(&lines, TONE_QUIET, *remark ? remark : counted(check->cases, "case"));
    }
    page_table(to, headline ? "Three ways to capture part of a backtrace" : "Other subjects",
               &lines);
}

/* The kinds that tell subjects apart. One that fails on plain frames may fail on all, which says
 * nothing about any. */
static fc_strings telling_kinds(const fc_results *results) {
    enum { LETTERS = 26 };
    fc_strings all = {0}, telling = {0};
    FC_EACH (check, results->checks)
        for (size_t i = 0; is_in_grid(check) && i < check->kinds.count; i++)
            words_add_once(&all, check->kinds.items[i].kind);
    FC_EACH (kind, all) {
        bool tells = kind == all.items;
        FC_EACH (check, results->checks) {
            const char *result = result_for_kind(check, *kind);
            tells |= is_in_grid(check) && words_equal(check->kinds.items[0].result, "right") &&
                     result && !words_equal(result, "right") && !words_equal(result, "unavailable");
        }
        if (tells && telling.count < LETTERS)
            REPORT_PUSH(telling, *kind);
    }
    return telling;
}

/* Adds the mark's meaning to the legend. */
static const char *mark_for(const char *result, fc_strings *legend) {
    static const struct {
        const char *result, *mark;
    } marks[] = {{"right", "."},         {"limit", "-"},           {"crash", "C"},
                 {"hang", "H"},          {"truncated", "T"},       {"wrong-start", "S"},
                 {"missing-frame", "M"}, {"duplicate-frame", "D"}, {"extra-frame", "E"},
                 {"wrong-frame", "W"}};
    if (!result || words_equal(result, "unavailable"))
        return " ";
    for (size_t i = 0; i < FC_COUNT(marks); i++) {
        if (words_equal(result, marks[i].result)) {
            const char *meaning = words_equal(result, "limit") ? "declared-limit" : result;
            words_add_once(legend, phrase("%s=%s", marks[i].mark, meaning));
            return marks[i].mark;
        }
    }
    words_add_once(legend, "X=other");
    return "X";
}

static void write_unwinder_grid(page *to, const fc_results *results) {
    fc_strings kinds = telling_kinds(results), letters = {0}, keys = {0}, legend = {0};
    if (!kinds.count)
        return;
    for (size_t i = 0; i < kinds.count; i++) {
        REPORT_PUSH(letters, phrase("%c", (int)('a' + i)));
        REPORT_PUSH(keys, phrase("%s%s=%s",
                                 i % KEYS_A_LINE ? " "
                                 : i             ? "\n"
                                                 : "",
                                 letters.items[i], kinds.items[i]));
    }
    table grid = {0};
    TABLE_TITLES(&grid, "", "", "per frame: warm", "first", words_joined(&letters, " "));
    FC_EACH (check, results->checks) {
        if (!is_in_grid(check))
            continue;
        fc_strings marks = {0};
        FC_EACH (kind, kinds)
            REPORT_PUSH(marks, mark_for(result_for_kind(check, *kind), &legend));
        begin_line(&grid, results, check);
        table_text(&grid, TONE_PLAIN, words_joined(&marks, " "));
    }
    page_table(to, "Unwinders by frame kind", &grid);
    page_sentence(to, TONE_QUIET,
                  phrase("%s; no other kind causes a fault", words_joined(&keys, "")));
    page_sentence(to, TONE_QUIET, words_joined(&legend, " "));
}

static void write_recordings(page *to, const fc_results *results) {
    fc_results surprises = {0};
    FC_EACH (replay, results->replays)
        if (!words_equal(replay->verdict, "pass"))
            REPORT_PUSH(surprises.replays, *replay);
    size_t agreeing = results->replays.count - surprises.replays.count;
    if (agreeing)
        page_sentence(to, TONE_QUIET,
                      phrase("The models give every answer in %s of real Ruby.",
                             counted(agreeing, "recording")));
    write_replays(to, &surprises);
}

void write_one_screen(page *to, const fc_results *results) {
    write_subject_lines(to, results, true);
    write_differences(to, results);
    write_headline_timings(to, results);
    write_subject_lines(to, results, false);
    write_recordings(to, results);
    write_unwinder_grid(to, results);
    write_safety(to, results);
    write_gone(to, results);
    write_findings(to, results, false, FINDINGS_SHOWN);
}
