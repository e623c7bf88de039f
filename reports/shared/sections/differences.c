/* Several subjects' answers to one query, beside the truth. */
#include "reports/shared/listings.h"
#include "reports/shared/sections/sections.h"
#include "reports/shared/words.h"
#include "support/keep.h"

static void add_verdict(table *answers, const fc_column *column) {
    if (column->fault)
        table_text(answers, TONE_BAD, words_fault(column->fault));
    else if (column->trait)
        table_text(answers, TONE_UNSURE, keep_format("limit: %s", column->trait));
    else
        table_text(answers, TONE_GOOD, "right");
}

/* One table holds all the answers that have the same truth. The first of them writes it. */
static void write_answers_beside_truth(page *to, const fc_difference *of, const fc_column *first) {
    FC_LIST(fc_column) alike = {0};
    FC_EACH (column, of->columns) {
        if (!listings_read_alike(&column->truth, &first->truth))
            continue;
        if (column < first)
            return;
        KEEP_PUSH(alike, *column);
    }
    table answers = listings_table("truth", first->truth.present ? &first->truth : &of->truth,
                                   alike.items, alike.count);
    table_begin_row(&answers);
    table_figure(&answers, TONE_PLAIN, "");
    table_text(&answers, TONE_PLAIN, "");
    FC_EACH (column, alike)
        add_verdict(&answers, column);
    page_table(to, NULL, &answers);
}

static void write_difference(page *to, const fc_difference *difference) {
    size_t wrong = 0;
    tone mood = TONE_GOOD;
    FC_EACH (column, difference->columns) {
        wrong += column->fault || column->trait;
        mood = column->fault ? TONE_BAD : mood;
    }
    const char *all = words_counted(difference->columns.count, "answer");
    const char *title = wrong ? keep_format("%zu of %s unlike the truth", wrong, all)
                              : keep_format("%s equal to the truth", all);
    to->format->begin_card(to, (page_card){mood, wrong ? "DIFF" : "SAME", title, NULL});
    to->format->stack(to, &difference->call, NULL);
    sections_legend(to, difference->legend);
    FC_EACH (column, difference->columns)
        write_answers_beside_truth(to, difference, column);
    to->format->end_card(to);
}

void sections_differences(page *to, const fc_results *results) {
    FC_EACH (difference, results->differences)
        write_difference(to, difference);
}
