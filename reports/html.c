/* One HTML file that needs nothing else: no script, no network. */
#include "reports/escape.h"
#include "reports/html_drawings.h"
#include "reports/sections.h"
#include "reports/timing_tables.h"
#include "reports/verdict.h"
#include "reports/words.h"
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

static void html_heading(page *to, const char *text) {
    fprintf(to->out, "<h2>%s</h2>\n", as_markup(text));
}

static bool is_web_address(const char *text) {
    return strncmp(text, "https://", strlen("https://")) == 0 && !strpbrk(text, " \t\n");
}

static void html_sentence(page *to, tone mood, const char *text) {
    const char *safe = as_markup(text);
    if (is_web_address(text))
        safe = phrase("<a rel=\"noreferrer\" href=\"%s\">%s</a>", safe, safe);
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
                    as_markup(cell.text), element);
        }
        fputs("</tr>\n", to->out);
    }
    fputs("</table></div>\n", to->out);
}

static void html_verbatim(page *to, const char *label, const char *text) {
    if (label)
        html_sentence(to, TONE_QUIET, phrase("%s:", label));
    fprintf(to->out, "<pre>%s</pre>\n", as_markup(text));
}

static void html_begin_card(page *to, tone mood, const char *word, const char *title) {
    fprintf(to->out, "<article><h3><span class=\"word %s\">%s</span> %s</h3>\n", class_of(mood),
            word, as_markup(title));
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
    const char *identity = run_identity(results);
    html_sentence(to, TONE_QUIET,
                  phrase("framecheck %s %s%s%s", results->version ? results->version : "",
                         results->command ? results->command : "", *identity ? ", " : "",
                         identity));
    fputs("</header>\n<main>\n", to->out);
}

/* What needs no action is there in full, but folded away. */
static void write_folded(page *to, const fc_findings *findings, bool known_only, const char *noun) {
    size_t count = 0;
    FC_EACH (finding, *findings)
        count += finding->known || !known_only;
    if (!count)
        return;
    fprintf(to->out, "<details><summary>%s in full</summary>\n", counted(count, noun));
    FC_EACH (finding, *findings)
        if (finding->known || !known_only)
            write_finding(to, finding);
    fputs("</details>\n", to->out);
}

void report_html(FILE *out, const fc_results *results) {
    static const page_format format = {.heading = html_heading,
                                       .sentence = html_sentence,
                                       .table = html_table,
                                       .verbatim = html_verbatim,
                                       .begin_card = html_begin_card,
                                       .end_card = html_end_card,
                                       .stack = draw_stack};
    page to = {.format = &format, .out = out};
    bool unfold_known = known_findings_are_the_point(results);
    write_head(&to, results);
    write_findings(&to, results, false, SIZE_MAX);
    if (unfold_known)
        write_findings(&to, results, true, SIZE_MAX);
    write_differences(&to, results);
    draw_ratios(&to, results);
    write_comparisons(&to, results);
    write_checks(&to, results);
    write_check_notes(&to, results);
    write_kinds(&to, results);
    write_safety(&to, results);
    write_safety_by_call(&to, results);
    write_interruptions(&to, results);
    if (!unfold_known) {
        write_known(&to, results);
        write_folded(&to, &results->findings, true, "known fault");
    }
    write_limits(&to, results);
    write_folded(&to, &results->limits, false, "limit");
    write_gone(&to, results);
    draw_latency(&to, results);
    write_timings(&to, results);
    write_replays(&to, results);
    write_notes(&to, results);
    write_machine(&to, results);
    fputs("</main>\n</body>\n</html>\n", out);
}
