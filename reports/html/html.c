/* One HTML file that needs nothing else: no script, no network. */
#include "reports/html/drawings.h"
#include "reports/shared/escape.h"
#include "reports/shared/sections/sections.h"
#include "reports/shared/verdict.h"
#include "reports/shared/words.h"
#include "support/keep.h"
#include <string.h>

static const char style_sheet[] = {
#include "html_style.inc"
};

static const char *class_of(tone mood) {
    static const char *const classes[] = {[TONE_PLAIN] = "",
                                          [TONE_GOOD] = "good",
                                          [TONE_BAD] = "bad",
                                          [TONE_UNSURE] = "unsure",
                                          [TONE_QUIET] = "quiet"};
    return classes[mood];
}

static void html_heading(page *to, const char *string) {
    fprintf(to->out, "<h2>%s</h2>\n", escape_markup(string));
}

static bool is_web_address(const char *string) {
    return strncmp(string, "https://", strlen("https://")) == 0 && !strpbrk(string, " \t\n");
}

static void html_sentence(page *to, tone mood, const char *string) {
    const char *safe = escape_markup(string);
    if (is_web_address(string))
        safe = keep_format("<a rel=\"noreferrer\" href=\"%s\">%s</a>", safe, safe);
    fprintf(to->out, "<p class=\"%s\">%s</p>\n", class_of(mood), safe);
}

static void html_table(page *to, const table *content) {
    size_t width = table_width(content);
    fputs("<div class=\"scrolls\" tabindex=\"0\"><table>\n", to->out);
    for (size_t row = 0; row < content->rows.count; row++) {
        const char *element = row ? "td" : "th";
        fputs("<tr>", to->out);
        for (size_t column = 0; column < width; column++) {
            if (table_column_is_empty(content, column))
                continue;
            table_cell cell = table_at(content, row, column);
            fprintf(to->out, "<%s class=\"%s%s\">%s</%s>", element, class_of(cell.mood),
                    table_column_has_figures(content, column) ? " figure" : "",
                    escape_markup(cell.text), element);
        }
        fputs("</tr>\n", to->out);
    }
    fputs("</table></div>\n", to->out);
}

static void html_verbatim(page *to, const char *label, const char *string) {
    if (label)
        html_sentence(to, TONE_QUIET, keep_format("%s:", label));
    fprintf(to->out, "<pre>%s</pre>\n", escape_markup(string));
}

static void html_begin_card(page *to, tone mood, const char *word, const char *title) {
    fprintf(to->out, "<article><h3><span class=\"word %s\">%s</span> %s</h3>\n", class_of(mood),
            word, escape_markup(title));
}

static void html_end_card(page *to) {
    fputs("</article>\n", to->out);
}

static void write_head(page *to, const fc_results *results) {
    verdict overall = verdict_of(results);
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
          to->out);
    fprintf(to->out, "<title>%s: framecheck</title>\n<style>\n%s</style>\n</head>\n<body>\n",
            overall.word, style_sheet);
    fprintf(to->out, "<header><h1 class=\"%s\">%s</h1>\n", class_of(overall.mood), overall.word);
    html_sentence(to, TONE_PLAIN, overall.summary);
    const char *identity = words_run_identity(results);
    html_sentence(to, TONE_QUIET,
                  keep_format("framecheck %s %s%s%s", results->version ? results->version : "",
                              results->command ? results->command : "", *identity ? ", " : "",
                              identity));
    fputs("</header>\n<main>\n", to->out);
}

/* What needs no action is there in full, but folded away. */
static void write_folded(page *to, grouping_list groups, const char *noun) {
    if (!groups.count)
        return;
    fprintf(to->out, "<details><summary>%s in full</summary>\n", words_counted(groups.count, noun));
    FC_EACH (group, groups)
        sections_group(to, group);
    fputs("</details>\n", to->out);
}

static grouping_list all_groups(const fc_findings *findings) {
    grouping_list groups = grouping_of(findings, false), known = grouping_of(findings, true);
    FC_EACH (group, known)
        KEEP_PUSH(groups, *group);
    return groups;
}

void reports_html(FILE *out, const fc_results *results) {
    static const page_format format = {.heading = html_heading,
                                       .sentence = html_sentence,
                                       .table = html_table,
                                       .verbatim = html_verbatim,
                                       .begin_card = html_begin_card,
                                       .end_card = html_end_card,
                                       .stack = html_draw_stack,
                                       .has_room = true};
    page to = {.format = &format, .out = out};
    bool unfold_known = sections_show_known_in_full(results);
    write_head(&to, results);
    sections_findings(&to, results, false, SIZE_MAX);
    if (unfold_known)
        sections_findings(&to, results, true, SIZE_MAX);
    sections_differences(&to, results);
    html_draw_ratios(&to, results);
    sections_comparisons(&to, results);
    sections_checks(&to, results);
    sections_check_notes(&to, results);
    sections_programs(&to, results);
    sections_input_faults(&to, results);
    write_folded(&to, sections_input_fault_groups(results, false), "table fault");
    write_folded(&to, sections_input_fault_groups(results, true), "usual gap");
    sections_kinds(&to, results);
    sections_safety(&to, results);
    sections_safety_by_call(&to, results);
    sections_interruptions(&to, results);
    if (!unfold_known) {
        sections_known(&to, results);
        write_folded(&to, grouping_of(&results->findings, true), "known fault");
    }
    sections_limits(&to, results);
    write_folded(&to, all_groups(&results->limits), "limit");
    sections_gone(&to, results);
    html_draw_latency(&to, results);
    sections_timings(&to, results);
    sections_replays(&to, results);
    sections_notes(&to, results);
    sections_machine(&to, results);
    fputs("</main>\n</body>\n</html>\n", out);
}
