/* How captures fared at every instruction, inside other captures, and from another thread. */
#include "framecheck/figures.h"
#include "reports/shared/listings.h"
#include "reports/shared/methods.h"
#include "reports/shared/sections/sections.h"
#include "reports/shared/words.h"
#include "support/keep.h"
#include "support/text.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FUNCTIONS_SHOWN = 10, OFFSETS_SHOWN = 6 };

/* Returns the value of the named figure about the same captures, or 0 if there is none. */
static uint64_t value_beside(const fc_check *check, const fc_figure *captures, const char *name) {
    FC_EACH (figure, check->figures)
        if (text_equal(figure->name, name) && text_equal(figure->api, captures->api) &&
            text_equal(figure->about, captures->about))
            return figure->value;
    return 0;
}

static bool has_score(const fc_check *check, const char *api) {
    FC_EACH (figure, check->figures)
        if (text_equal(figure->name, FC_CAPTURES) && figure->value && text_equal(figure->api, api))
            return true;
    return false;
}

/* Returns the faults that were found with an API, and with those of its method that have no row. */
static fc_strings faults_beside(const fc_results *results, const fc_check *check,
                                const char *scored) {
    const char *method = methods_of_api(check, scored);
    fc_strings faults = {0};
    FC_EACH (finding, results->findings) {
        fc_strings apis = methods_apis_showing(check, finding);
        if (text_list_contains(&apis, scored)) {
            text_list_add_once(&faults, words_fault(finding->fault));
            continue;
        }
        FC_EACH (api, apis)
            if (method && text_equal(methods_of_api(check, *api), method) &&
                !has_score(check, *api))
                text_list_add_once(&faults,
                                   keep_format("%s in %s", words_fault(finding->fault), *api));
    }
    return faults;
}

/* A capture that crashed or hung is in no count, so a perfect score beside a finding is left out.
 */
static void add_score(table *to, const fc_results *results, const fc_check *check,
                      const fc_figure *captures) {
    fc_strings faults = faults_beside(results, check, captures->api);
    uint64_t right = value_beside(check, captures, FC_RIGHT);
    uint64_t excused = value_beside(check, captures, FC_EXCUSED);
    table_text(to, TONE_PLAIN, captures->api);
    table_text(to, TONE_PLAIN, captures->about);
    table_figure(to, TONE_PLAIN, words_number(captures->value));
    table_figure(to,
                 right == captures->value             ? TONE_GOOD
                 : right + excused == captures->value ? TONE_UNSURE
                                                      : TONE_BAD,
                 right >= captures->value && faults.count ? NULL
                                                          : words_share(right, captures->value));
    table_figure(to, TONE_PLAIN, excused ? words_share(excused, captures->value) : NULL);
    uint64_t median = value_beside(check, captures, FC_PAUSE_MEDIAN);
    uint64_t p99 = value_beside(check, captures, FC_PAUSE_P99);
    table_figure(to, TONE_PLAIN, median ? words_duration((double)median) : NULL);
    table_figure(to, TONE_PLAIN, p99 ? words_duration((double)p99) : NULL);
    table_text(to, TONE_BAD, text_join(&faults, ", "));
}

static void write_scores(page *to, const fc_results *results, const fc_check *check) {
    table scores = {0};
    TABLE_TITLES(&scores, "API", "taken", "captures", "right", "excused", "median pause",
                 "p99 pause", "faults found");
    FC_EACH (figure, check->figures) {
        if (text_equal(figure->name, FC_CAPTURES) && figure->value) {
            table_begin_row(&scores);
            add_score(&scores, results, check, figure);
        }
    }
    page_table(to, keep_format("Asynchronous captures: %s", check->subject), &scores);
}

typedef struct {
    const char *name, *about;
    FC_LIST(uint64_t) offsets;
    uint64_t captures;
} wrong_function;

typedef FC_LIST(wrong_function) function_list;

static void add_instruction(function_list *functions, const fc_figure *figure) {
    const fc_place *place = figure->where.items;
    const char *name = place->name ? place->name : listings_module_name(place);
    uint64_t offset = place->name ? place->within : place->offset;
    const char *plus = place->module ? NULL : strchr(name, '+');
    if (plus) { /* Generated code has its offset in its name. */
        offset = strtoull(plus, NULL, 16);
        name = keep_format("%.*s", (int)(plus - name), name);
    }
    wrong_function *function = NULL;
    FC_EACH (held, *functions)
        if (text_equal(held->name, name) && text_equal(held->about, figure->about))
            function = held;
    if (!function) {
        KEEP_PUSH(*functions, (wrong_function){name, .about = figure->about});
        function = &functions->items[functions->count - 1];
    }
    KEEP_PUSH(function->offsets, offset);
    function->captures += figure->value;
}

static int most_wrong_first(const void *left, const void *right) {
    const wrong_function *a = left, *b = right;
    return (a->captures < b->captures) - (a->captures > b->captures);
}

static int lowest_first(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static const char *offsets_words(wrong_function *function) {
    qsort(function->offsets.items, function->offsets.count, sizeof(uint64_t), lowest_first);
    fc_strings words = {0};
    FC_EACH (offset, function->offsets)
        text_list_add_once(&words, keep_format("+0x%" PRIx64, *offset));
    if (words.count > OFFSETS_SHOWN) {
        words.items[OFFSETS_SHOWN - 1] =
            keep_format("and %zu more", words.count - OFFSETS_SHOWN + 1);
        words.count = OFFSETS_SHOWN;
    }
    return text_join(&words, " ");
}

static void write_wrong_instructions(page *to, const fc_check *check) {
    function_list functions = {0};
    FC_EACH (figure, check->figures)
        if (text_equal(figure->name, FC_WRONG_AT) && figure->where.count)
            add_instruction(&functions, figure);
    if (!functions.count)
        return;
    qsort(functions.items, functions.count, sizeof *functions.items, most_wrong_first);
    table wrong = {0};
    TABLE_TITLES(&wrong, "function", "taken", "wrong", "at offsets");
    for (size_t i = 0; i < fc_min(functions.count, FUNCTIONS_SHOWN); i++) {
        wrong_function *function = &functions.items[i];
        table_begin_row(&wrong);
        table_text(&wrong, TONE_PLAIN, words_shortened(function->name, 40));
        table_text(&wrong, TONE_PLAIN, function->about);
        table_figure(&wrong, TONE_BAD, words_number(function->captures));
        table_text(&wrong, TONE_PLAIN, offsets_words(function));
    }
    page_table(to, keep_format("Instructions with a wrong backtrace: %s", check->subject), &wrong);
    if (functions.count > FUNCTIONS_SHOWN)
        page_sentence(to, TONE_QUIET,
                      keep_format("And %zu more rows; the JSON has every instruction.",
                                  functions.count - FUNCTIONS_SHOWN));
}

void sections_interruptions(page *to, const fc_results *results) {
    FC_EACH (check, results->checks) {
        write_scores(to, results, check);
        write_wrong_instructions(to, check);
    }
}
