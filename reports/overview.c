/* What was checked and replayed, and on what machine. */
#include "reports/sections.h"
#include "reports/words.h"
#include <inttypes.h>

static const char *unless_zero(size_t number) {
    return number ? number_words(number) : NULL;
}

void write_checks(page *to, const fc_results *results) {
    table checks = {0};
    TABLE_TITLES(&checks, "subject", "verdict", "cases", "failed", "limited", "not run", "deepest",
                 "version");
    FC_EACH (check, results->checks) {
        bool ran = !words_equal(check->verdict, "unavailable") || check->cases;
        table_begin_row(&checks);
        table_text(&checks, TONE_PLAIN, check->subject);
        table_text(&checks, verdict_tone(check->verdict), check->verdict);
        table_figure(&checks, TONE_PLAIN, ran ? number_words(check->cases) : NULL);
        table_figure(&checks, TONE_PLAIN, ran ? number_words(check->failed) : NULL);
        table_figure(&checks, TONE_PLAIN, unless_zero(check->limited));
        table_figure(&checks, TONE_UNSURE, unless_zero(check->skipped));
        table_figure(&checks, TONE_PLAIN, unless_zero(check->deepest));
        table_text(&checks, TONE_QUIET, check->version);
    }
    page_table(to, "Checks", &checks);
}

void write_check_notes(page *to, const fc_results *results) {
    FC_EACH (check, results->checks) {
        if (check->reason)
            page_sentence(to, check->optional ? TONE_QUIET : TONE_UNSURE,
                          phrase("%s: %s", check->subject, check->reason));
        FC_EACH (note, check->notes)
            page_sentence(to, TONE_QUIET, phrase("%s: %s", check->subject, *note));
    }
}

static void describe_case(page *to, const fc_replay *replay) {
    page_sentence(to, TONE_PLAIN, replay->title);
    page_sentence(to, TONE_QUIET, replay->link);
}

void write_replays(page *to, const fc_results *results) {
    table replays = {0};
    fc_strings names = {0};
    TABLE_TITLES(&replays, "case", "basis", "subject", "verdict", "expected", "got");
    FC_EACH (replay, results->replays) {
        words_add_once(&names, replay->name);
        table_begin_row(&replays);
        table_text(&replays, TONE_PLAIN, replay->name);
        table_text(&replays, TONE_QUIET, replay->basis);
        table_text(&replays, TONE_PLAIN, replay->subject);
        table_text(&replays, verdict_tone(replay->verdict), replay->verdict);
        table_text(&replays, TONE_PLAIN, replay->expected);
        table_text(&replays, TONE_PLAIN, replay->got);
    }
    page_table(to, "Replays", &replays);
    if (names.count == 1)
        describe_case(to, results->replays.items);
}

void write_notes(page *to, const fc_results *results) {
    FC_EACH (note, results->notes)
        page_sentence(to, TONE_PLAIN, *note);
}

void write_machine(page *to, const fc_results *results) {
    table facts = {0};
    TABLE_TITLES(&facts, "", "");
    FC_EACH (fact, results->machine) {
        table_begin_row(&facts);
        table_text(&facts, TONE_QUIET, fact->name);
        table_text(&facts, TONE_PLAIN, fact->value);
    }
    page_table(to, "Machine", &facts);
}

const char *run_identity(const fc_results *results) {
    fc_strings parts = {0};
    if (results->seeded)
        REPORT_PUSH(parts, phrase("seed %" PRIu64, results->seed));
    if (results->shards)
        REPORT_PUSH(parts, phrase("shard %zu of %zu", results->shard, results->shards));
    return words_joined(&parts, ", ");
}
