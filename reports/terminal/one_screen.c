#include "reports/terminal/one_screen.h"
#include "reports/shared/sections/sections.h"
#include "reports/shared/verdict.h"
#include "reports/shared/words.h"
#include "support/keep.h"
#include "support/text.h"

enum { FINDINGS_SHOWN = 3, REMARK_BYTES = 60, KEYS_A_LINE = 9, LEAST_KINDS_IN_A_GRID = 8 };

/* A grid pays where there are several subjects and many kinds. There is room for one, which goes
 * to the family with the most such subjects. Returns null if none needs it. */
static const char *grid_family(const fc_results *results) {
    const char *family = NULL;
    size_t most = 1;
    FC_EACH (check, results->checks) {
        size_t subjects = 0;
        FC_EACH (other, results->checks)
            subjects += text_equal(other->family, check->family) &&
                        other->kinds.count >= LEAST_KINDS_IN_A_GRID;
        if (subjects > most) {
            most = subjects;
            family = check->family;
        }
    }
    return family;
}

static bool is_in_grid(const char *family, const fc_check *check) {
    return family && text_equal(check->family, family) && check->kinds.count;
}

/* Such as "truncated, crash", or why the subject did not run. */
static const char *remark_on(const fc_results *results, const fc_check *check) {
    fc_strings faults = {0};
    FC_EACH (finding, results->findings)
        if (text_equal(finding->subject, check->subject))
            text_list_add_once(&faults, words_fault(finding->fault));
    return words_shortened(check->reason ? check->reason : text_join(&faults, ", "), REMARK_BYTES);
}

static void begin_line(table *to, const fc_results *results, const fc_check *check) {
    table_begin_row(to);
    table_text(to, TONE_PLAIN, check->subject);
    table_text(to, tone_of_verdict(check->verdict), check->verdict);
    sections_add_per_frame_cells(to, results, check->subject);
}

static void write_subject_lines(page *to, const fc_results *results, bool headline) {
    const char *family = grid_family(results);
    table lines = {0};
    TABLE_TITLES(&lines, "", "", "per frame: warm", "first", "");
    FC_EACH (check, results->checks) {
        if (check->headline != headline || is_in_grid(family, check))
            continue;
        const char *remark = remark_on(results, check);
        begin_line(&lines, results, check);
        table_text(&lines, TONE_QUIET, *remark ? remark : words_counted(check->cases, "case"));
    }
    page_table(to, headline ? "Three ways to capture part of a backtrace" : "Other subjects",
               &lines);
}

/* Returns the plain kind, which comes first, and each kind on which some subject goes wrong. A
 * subject that is wrong even on plain frames is passed over, as it would bring in every kind. */
static fc_strings telling_kinds(const fc_results *results, const char *family) {
    enum { LETTERS = 26 };
    fc_strings all = {0}, telling = {0};
    FC_EACH (check, results->checks)
        for (size_t i = 0; is_in_grid(family, check) && i < check->kinds.count; i++)
            text_list_add_once(&all, check->kinds.items[i].kind);
    FC_EACH (kind, all) {
        bool tells = kind == all.items;
        FC_EACH (check, results->checks) {
            const char *result = sections_result_for_kind(check, *kind);
            tells |= is_in_grid(family, check) &&
                     text_equal(check->kinds.items[0].result, "right") && result &&
                     !text_equal(result, "right") && !text_equal(result, "unavailable");
        }
        if (tells && telling.count < LETTERS)
            KEEP_PUSH(telling, *kind);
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
    if (!result || text_equal(result, "unavailable"))
        return " ";
    for (size_t i = 0; i < FC_COUNT(marks); i++) {
        if (text_equal(result, marks[i].result)) {
            const char *meaning = text_equal(result, "limit") ? "declared-limit" : result;
            text_list_add_once(legend, keep_format("%s=%s", marks[i].mark, meaning));
            return marks[i].mark;
        }
    }
    text_list_add_once(legend, "X=other");
    return "X";
}

static void write_grid(page *to, const fc_results *results) {
    const char *family = grid_family(results);
    fc_strings kinds = telling_kinds(results, family), letters = {0}, keys = {0}, legend = {0};
    if (!kinds.count)
        return;
    for (size_t i = 0; i < kinds.count; i++) {
        KEEP_PUSH(letters, keep_format("%c", (int)('a' + i)));
        KEEP_PUSH(keys, keep_format("%s%s=%s",
                                    i % KEYS_A_LINE ? " "
                                    : i             ? "\n"
                                                    : "",
                                    letters.items[i], kinds.items[i]));
    }
    table grid = {0};
    TABLE_TITLES(&grid, "", "", "per frame: warm", "first", text_join(&letters, " "));
    FC_EACH (check, results->checks) {
        if (!is_in_grid(family, check))
            continue;
        fc_strings marks = {0};
        FC_EACH (kind, kinds)
            KEEP_PUSH(marks, mark_for(sections_result_for_kind(check, *kind), &legend));
        begin_line(&grid, results, check);
        table_text(&grid, TONE_PLAIN, text_join(&marks, " "));
    }
    page_table(to, keep_format("Subject by frame kind: %s", family), &grid);
    page_sentence(to, TONE_QUIET,
                  keep_format("%s; no other kind causes a fault", text_join(&keys, "")));
    page_sentence(to, TONE_QUIET, text_join(&legend, " "));
}

static void write_recordings(page *to, const fc_results *results) {
    fc_results surprises = {0};
    FC_EACH (replay, results->replays)
        if (!text_equal(replay->verdict, "pass"))
            KEEP_PUSH(surprises.replays, *replay);
    size_t agreeing = results->replays.count - surprises.replays.count;
    if (agreeing)
        page_sentence(to, TONE_QUIET,
                      keep_format("The models give every answer in %s of a real VM.",
                                  words_counted(agreeing, "recording")));
    sections_replays(to, &surprises);
}

void terminal_one_screen(page *to, const fc_results *results) {
    write_subject_lines(to, results, true);
    sections_differences(to, results);
    sections_headline_timings(to, results);
    write_subject_lines(to, results, false);
    write_recordings(to, results);
    write_grid(to, results);
    sections_safety(to, results);
    sections_gone(to, results);
    sections_findings(to, results, false, FINDINGS_SHOWN);
}
