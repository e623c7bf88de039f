#include "reports/terminal/terminal_page.h"
#include "reports/shared/escape.h"
#include "reports/shared/words.h"
#include "support/keep.h"
#include <string.h>

enum { INDENT = 2, COLUMN_GAP = 2, USUAL_COLUMNS = 100, SHAPE_BYTES_SHOWN = 400 };

static const char bold[] = "1";

static const char *colour_of(tone mood) {
    static const char *const codes[] = {[TONE_PLAIN] = NULL,
                                        [TONE_GOOD] = "32",
                                        [TONE_BAD] = "1;31",
                                        [TONE_UNSURE] = "33",
                                        [TONE_QUIET] = "2"};
    return codes[mood];
}

static void put(page *to, const char *colour, const char *safe_text) {
    if (to->style.colour && colour && *safe_text)
        fprintf(to->out, "\033[%sm%s\033[0m", colour, safe_text);
    else
        fputs(safe_text, to->out);
}

static size_t line_columns(const page *to) {
    return to->style.columns ? fc_max(to->style.columns, 40) : USUAL_COLUMNS;
}

static void put_spaces(page *to, size_t count) {
    fprintf(to->out, "%*s", (int)count, "");
}

/* A blank line goes between blocks, and none before the first. */
static void begin_block(page *to) {
    if (to->begun)
        fputc('\n', to->out);
    to->begun = true;
    to->after_card = false;
}

static void put_lines(page *to, size_t indent, const char *colour, const char *string) {
    for (const char *line = escape_lines(string); *line;) {
        size_t length = strcspn(line, "\n");
        put_spaces(to, length ? indent : 0);
        put(to, colour, keep_format("%.*s", (int)length, line));
        fputc('\n', to->out);
        line += length + (line[length] == '\n');
    }
}

static void terminal_heading(page *to, const char *string) {
    begin_block(to);
    put_lines(to, 0, bold, escape_one_line(string));
}

/* Breaks lines at spaces. A word longer than a line, such as a link, stays whole. */
static const char *wrapped(const char *string, size_t columns) {
    char *result = (char *)keep_format("%s", string), *line = result, *space = NULL;
    for (char *at = result; *at; at++) {
        if (*at == ' ')
            space = at;
        if (*at == '\n') {
            line = at + 1;
            space = NULL;
        } else if (space && at >= line + columns) {
            *space = '\n';
            line = space + 1;
            space = NULL;
        }
    }
    return result;
}

static void terminal_sentence(page *to, tone mood, const char *string) {
    if (to->after_card)
        begin_block(to);
    to->begun = true;
    /* In a log a sentence stays on one line, where it can be searched for. */
    put_lines(to, INDENT, colour_of(mood),
              to->style.columns ? wrapped(string, line_columns(to) - INDENT) : string);
}

static size_t *column_widths(const table *content) {
    size_t count = table_width(content), *widths = keep_zeroed(count, sizeof *widths);
    for (size_t column = 0; column < count; column++) {
        if (table_column_is_empty(content, column))
            continue;
        for (size_t row = 0; row < content->rows.count; row++)
            widths[column] =
                fc_max(widths[column],
                       escape_columns(escape_one_line(table_at(content, row, column).text)));
    }
    return widths;
}

/* The columns of a table that go on one line: the first, and those from `from` to before `until`.
 */
typedef struct {
    const size_t *widths;
    size_t from, until;
} column_run;

static void put_row(page *to, const table *content, size_t row, column_run run) {
    size_t owed = INDENT; /* Spaces wait for text to follow, so that no line ends in them. */
    bool blank = true;
    for (size_t column = 0; column < run.until; column = fc_max(column + 1, run.from)) {
        if (!run.widths[column])
            continue;
        table_cell cell = table_at(content, row, column);
        const char *string = escape_one_line(cell.text);
        size_t padding = run.widths[column] - escape_columns(string);
        size_t before = table_column_has_figures(content, column) ? padding : 0;
        owed += before;
        if (*string) {
            put_spaces(to, owed);
            put(to, colour_of(row ? cell.mood : TONE_QUIET), string);
            owed = 0;
            blank = false;
        }
        owed += padding - before + COLUMN_GAP;
    }
    if (!blank)
        fputc('\n', to->out);
}

/* A table wider than the terminal continues below, with its first column repeated. A last column
 * alone, which is often a remark, runs over instead. */
static void terminal_table(page *to, const table *content) {
    size_t count = table_width(content);
    column_run run = {.widths = column_widths(content), .until = 1};
    while (count > 1 && !run.widths[count - 1])
        count--;
    do {
        if (to->in_card || run.from)
            begin_block(to);
        run.from = run.until;
        size_t used = INDENT + run.widths[0];
        for (; run.until < count; run.until++) {
            used += run.widths[run.until] ? COLUMN_GAP + run.widths[run.until] : 0;
            if (used > line_columns(to) && run.until > run.from && run.until + 1 < count)
                break;
        }
        for (size_t row = 0; row < content->rows.count; row++)
            put_row(to, content, row, run);
    } while (run.until < count);
    to->begun = true;
}

static void terminal_verbatim(page *to, const char *label, const char *string) {
    begin_block(to);
    if (label)
        put_lines(to, INDENT, colour_of(TONE_QUIET), keep_format("%s:", label));
    put_lines(to, label ? 2 * INDENT : INDENT, NULL, string);
}

static void terminal_begin_card(page *to, page_card card) {
    size_t indent = strlen(card.word) + COLUMN_GAP;
    const char *title = escape_one_line(card.title);
    title = to->style.columns ? wrapped(title, line_columns(to) - indent) : title;
    size_t first = strcspn(title, "\n");
    begin_block(to);
    put(to, colour_of(card.mood), card.word);
    put_spaces(to, COLUMN_GAP);
    put(to, bold, keep_format("%.*s", (int)first, title));
    fputc('\n', to->out);
    put_lines(to, indent, bold, title + first + (title[first] == '\n'));
    to->in_card = true;
}

static void terminal_end_card(page *to) {
    to->in_card = false;
    to->after_card = true;
}

static void terminal_stack(page *to, const fc_call *call, const fc_finding *finding) {
    (void)finding;
    const char *shape = words_shortened(words_shape(call->shape), SHAPE_BYTES_SHOWN);
    put_spaces(to, INDENT);
    put(to, colour_of(TONE_QUIET), "stack");
    fprintf(to->out, "  %-19s    %s\n", escape_one_line(shape), escape_one_line(words_query(call)));
}

/* It stands under the shape. */
static void terminal_legend(page *to, const fc_legend *kinds) {
    size_t widest = 0;
    FC_EACH (each, *kinds)
        widest = fc_max(widest, escape_columns(escape_one_line(each->kind)));
    FC_EACH (each, *kinds) {
        const char *kind = escape_one_line(each->kind);
        put_spaces(to, INDENT + strlen("stack") + COLUMN_GAP);
        put(to, colour_of(TONE_QUIET),
            keep_format("%s%*s%s", kind, (int)(widest - escape_columns(kind) + COLUMN_GAP), "",
                        escape_one_line(each->summary)));
        fputc('\n', to->out);
    }
}

page terminal_page(FILE *out, reports_terminal_style style) {
    static const page_format format = {.heading = terminal_heading,
                                       .sentence = terminal_sentence,
                                       .table = terminal_table,
                                       .verbatim = terminal_verbatim,
                                       .begin_card = terminal_begin_card,
                                       .end_card = terminal_end_card,
                                       .stack = terminal_stack,
                                       .legend = terminal_legend};
    return (page){.format = &format, .out = out, .style = style};
}
