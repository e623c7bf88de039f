/* The help's words say what may stand in a place: a word in small letters stands for itself, and
 * one in capitals for a sort of thing. */
#include "cli/completion.h"
#include "cli/command_table.h"
#include "supervisor/catalog/catalog.h"
#include "supervisor/replay/replay.h"
#include "supervisor/settings/settings.h"
#include "supervisor/settings/target_settings.h"
#include "support/text.h"
#include <ctype.h>

static void offer(const char *typed, const char *word) {
    if (text_starts_with(word, typed))
        puts(word);
}

static void offer_subjects(const char *typed) {
    const subject_list lists[] = {catalog_built_in(), catalog_on_request(), catalog_installed()};
    for (size_t i = 0; i < FC_COUNT(lists); i++)
        FC_EACH (each, lists[i])
            offer(typed, (*each)->name);
    if (settings_load(NULL, &(fc_problem){0}))
        FC_EACH (named, settings_loaded()->subjects)
            offer(typed, named->details.name);
}

static void offer_cases(const char *typed) {
    replay_set shipped = replay_shipped_cases();
    FC_EACH (each, shipped.cases)
        offer(typed, each->name);
}

static void offer_targets(const char *typed) {
    target_list targets = target_settings_all();
    FC_EACH (each, targets)
        offer(typed, (*each)->name);
}

static const struct {
    const char *word;
    void (*offer_all)(const char *typed); /* May be null. */
    bool may_be_a_file;
} sorts[] = {{"SUBJECT", offer_subjects, true},
             {"BASE", offer_subjects, true},
             {"CASE", offer_cases, true},
             {"TARGET", offer_targets, false},
             {"FILE", NULL, true},
             {"PATH", NULL, true},
             {"DIR", NULL, true},
             {"RESULTS", NULL, true}};

static bool offer_for(const char *placeholder, const char *typed) {
    bool may_be_a_file = false;
    fc_strings words = text_split(placeholder, "[]|. ");
    FC_EACH (word, words) {
        if (islower((unsigned char)**word))
            offer(typed, *word);
        for (size_t i = 0; i < FC_COUNT(sorts); i++) {
            if (!text_equal(sorts[i].word, *word))
                continue;
            may_be_a_file |= sorts[i].may_be_a_file;
            if (sorts[i].offer_all)
                sorts[i].offer_all(typed);
        }
    }
    return may_be_a_file;
}

bool completion_print(int count, char **words) {
    const char *typed = count ? words[count - 1] : "";
    if (count <= 1) {
        for (size_t i = 0; i < command_table_count; i++)
            offer(typed, command_table_name(&command_table[i]));
        offer(typed, "--help");
        offer(typed, "--version");
        return false;
    }
    for (int i = 1; i < count - 1; i++)
        if (text_equal(words[i], "--"))
            return true;
    const command *which = command_table_find(words[0]);
    options_flag_list flags = options_flags_of(which->groups);
    FC_EACH (flag, flags)
        if (flag->value && text_equal(flag->name, words[count - 2]))
            return offer_for(flag->value, typed);
    if (*typed != '-' && which->most)
        return offer_for(which->operands, typed);
    FC_EACH (flag, flags)
        offer(typed, flag->name);
    return false;
}
