#include "reports/listings.h"
#include "reports/words.h"
#include <inttypes.h>
#include <string.h>

enum { ROWS_SHOWN_WHOLE = 14, ROWS_AT_AN_END = 2, ROWS_AROUND_A_DIFFERENCE = 3 };

/* A listing laid out in rows. Where frames are missing from its middle, `gap_rows` blank rows
 * stand at `gap_at`, so that the frames after them line up with the truth again. */
typedef struct {
    const fc_listing *listing;
    bool is_right; /* Though it may fill a gap in the truth in a way of its own. */
    size_t gap_at, gap_rows;
    size_t first_difference; /* A row, or SIZE_MAX. */
} lane;

static size_t length_of(const fc_listing *listing) {
    if (!listing->present || listing->past_end)
        return 0;
    return fc_max(listing->length, listing->first + listing->places.count);
}

/* Null if the listing does not hold that entry. */
static const fc_place *entry_at(const fc_listing *listing, size_t index) {
    bool held = index >= listing->first && index - listing->first < listing->places.count;
    return held ? &listing->places.items[index - listing->first] : NULL;
}

/* SIZE_MAX for a blank row. */
static size_t index_in_row(const lane *of, size_t row) {
    if (row >= of->gap_at && row - of->gap_at < of->gap_rows)
        return SIZE_MAX;
    size_t index = row < of->gap_at ? row : row - of->gap_rows;
    return index < length_of(of->listing) ? index : SIZE_MAX;
}

static const fc_place *place_in_row(const lane *of, size_t row) {
    return entry_at(of->listing, index_in_row(of, row));
}

static bool same_place(const fc_place *a, const fc_place *b) {
    return a && b && words_equal(a->name, b->name) && a->line == b->line &&
           words_equal(a->module, b->module) && a->offset == b->offset;
}

/* Opens a gap in the shorter listing, if the two then agree on the row after it. */
static void open_gap(lane *shorter, const fc_listing *longer) {
    const fc_listing *own = shorter->listing;
    size_t at = fc_max(own->first, longer->first), missing = length_of(longer) - length_of(own);
    while (same_place(entry_at(own, at), entry_at(longer, at)))
        at++;
    if (same_place(entry_at(own, at), entry_at(longer, at + missing))) {
        shorter->gap_at = at;
        shorter->gap_rows = missing;
    }
}

/* A row is unknown where a listing has an entry that it did not keep. */
static bool row_is_known(const lane *of, size_t row) {
    return index_in_row(of, row) == SIZE_MAX || place_in_row(of, row);
}

static bool row_differs(const lane *truth, const lane *answer, size_t row) {
    if (answer->is_right || !truth->listing->present || !row_is_known(truth, row) ||
        !row_is_known(answer, row))
        return false;
    if (!answer->listing->present || truth->listing->past_end != answer->listing->past_end)
        if (row == 0)
            return true;
    const fc_place *right = place_in_row(truth, row), *given = place_in_row(answer, row);
    return answer->listing->present && (right || given) && !same_place(right, given);
}

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *module_words(const fc_place *place) {
    return place->module ? base_name(place->module) : "?";
}

static const char *address_words(const fc_place *place) {
    return phrase("%s%s0x%" PRIx64, place->module ? base_name(place->module) : "",
                  place->module ? "+" : "", place->offset);
}

static const char *place_words(const fc_place *place) {
    if (!place->name)
        return address_words(place);
    const char *name = words_shortened(place->name, 60);
    if (place->is_instruction && place->module)
        name = phrase("%s+0x%" PRIx64, name, place->within);
    return place->line ? phrase("%s:%" PRIu64, name, place->line) : name;
}

/* Two addresses on one line of source would look alike, so then the addresses are shown too. */
static bool needs_addresses(const lane *lanes, size_t count, size_t row) {
    const fc_place *right = place_in_row(&lanes[0], row);
    for (size_t i = 1; right && i < count; i++) {
        const fc_place *given = place_in_row(&lanes[i], row);
        if (given && !same_place(right, given) &&
            words_equal(place_words(right), place_words(given)))
            return true;
    }
    return false;
}

static const char *cell_words(const lane *of, size_t row, bool with_address, bool all_empty) {
    const fc_place *place = place_in_row(of, row);
    if (place)
        return with_address ? phrase("%s (%s)", place_words(place), address_words(place))
                            : place_words(place);
    if (!of->listing->present)
        return row ? "" : "(no answer)";
    if (of->listing->past_end)
        return row ? "" : "(past the end)";
    if (!row_is_known(of, row))
        return "...";
    return all_empty ? "(no frames)" : "-";
}

static bool row_is_shown(const lane *lanes, size_t count, size_t row, size_t rows) {
    bool wanted = rows <= ROWS_SHOWN_WHOLE || row < ROWS_AT_AN_END || rows - row <= ROWS_AT_AN_END;
    bool held = rows == 1;
    for (size_t i = 0; i < count; i++) {
        size_t centre = lanes[i].first_difference;
        wanted |= centre != SIZE_MAX &&
                  fc_max(row, centre) - fc_min(row, centre) <= ROWS_AROUND_A_DIFFERENCE;
        held |= place_in_row(&lanes[i], row) != NULL || row == centre;
    }
    return wanted && held;
}

/* Only a few rows of a deep trace can matter: those that a listing holds, and the one after. */
static size_t next_held_row(const lane *lanes, size_t count, size_t row) {
    size_t next = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        const fc_listing *listing = lanes[i].listing;
        if (row <= listing->first + listing->places.count + lanes[i].gap_rows)
            next = fc_min(next, fc_max(row, listing->first));
    }
    return row == 0 ? 0 : next;
}

/* Returns the number of rows. lanes[0] is the truth. */
static size_t lay_out(lane *lanes, size_t count) {
    size_t rows = fc_max(1, length_of(lanes[0].listing));
    for (size_t i = 1; i < count; i++) {
        size_t length = length_of(lanes[i].listing);
        if (length < length_of(lanes[0].listing))
            open_gap(&lanes[i], lanes[0].listing);
        else if (count == 2)
            open_gap(&lanes[0], lanes[i].listing);
        rows = fc_max(rows, length);
    }
    for (size_t i = 1; i < count; i++)
        for (size_t row = 0; row < rows && lanes[i].first_difference == SIZE_MAX;
             row = next_held_row(lanes, count, row + 1))
            if (row_differs(&lanes[0], &lanes[i], row))
                lanes[i].first_difference = row;
    return rows;
}

static void add_row(table *to, const lane *lanes, size_t count, size_t row) {
    bool with_addresses = needs_addresses(lanes, count, row), all_empty = true;
    for (size_t i = 0; i < count; i++)
        all_empty &= length_of(lanes[i].listing) == 0;
    size_t index = index_in_row(&lanes[0], row);
    table_begin_row(to);
    table_figure(to, TONE_QUIET, index == SIZE_MAX ? "" : phrase("%zu", index));
    for (size_t i = 0; i < count; i++) {
        const char *words = cell_words(&lanes[i], row, with_addresses, all_empty);
        bool differs = i > 0 && row_differs(&lanes[0], &lanes[i], row);
        table_text(to, differs ? TONE_BAD : TONE_PLAIN, differs ? phrase("%s  <", words) : words);
    }
}

static void add_elision(table *to, size_t rows) {
    if (!rows)
        return;
    table_begin_row(to);
    table_figure(to, TONE_QUIET, "");
    table_text(to, TONE_QUIET, phrase("... %s more", number_words(rows)));
}

table listings_table(const char *truth_title, const fc_listing *truth, const fc_column *answers,
                     size_t answer_count) {
    size_t count = answer_count + 1;
    lane *lanes = report_memory(count * sizeof *lanes);
    table result = {0};
    TABLE_TITLES(&result, "", truth_title);
    lanes[0] = (lane){.listing = truth, .first_difference = SIZE_MAX};
    for (size_t i = 0; i < answer_count; i++) {
        lanes[i + 1] = (lane){.listing = &answers[i].answer,
                              .is_right = !answers[i].fault && !answers[i].trait,
                              .first_difference = SIZE_MAX};
        table_text(&result, TONE_PLAIN, answers[i].subject);
    }
    size_t rows = lay_out(lanes, count), shown_until = 0;
    for (size_t row = 0; row < rows; row = next_held_row(lanes, count, row + 1)) {
        if (!row_is_shown(lanes, count, row, rows))
            continue;
        add_elision(&result, row - shown_until);
        add_row(&result, lanes, count, row);
        shown_until = row + 1;
    }
    add_elision(&result, rows - shown_until);
    return result;
}

const char *places_lines(const fc_places *places) {
    fc_strings lines = {0};
    FC_EACH (place, *places) {
        const char *source =
            place->file ? phrase("%s:%" PRIu64, place->file, place->line) : address_words(place);
        REPORT_PUSH(lines, phrase("%s  %s", place->name ? place->name : "?", source));
        if (lines.count == ROWS_SHOWN_WHOLE && places->count > lines.count) {
            REPORT_PUSH(lines, phrase("... %zu more", places->count - ROWS_SHOWN_WHOLE));
            break;
        }
    }
    return words_joined(&lines, "\n");
}
