/* framecheck replay */
#include "supervisor/replay/replay.h"
#include "cli/commands.h"
#include "supervisor/catalog/catalog.h"
#include "supervisor/results/combine.h"
#include "supervisor/targets/targets.h"
#include "support/interrupt.h"
#include "support/keep.h"
#include "support/problem.h"
#include "support/progress.h"
#include "support/text.h"
#include <strings.h>

static subject *stand_in(const char *word, const replay_set *set) {
    subject_list list = catalog_from_words(&(fc_strings){&word, 1, 1});
    if (list.count != 1)
        problem_exit(FC_EXIT_BAD_INPUT, "--as takes one subject, and '%s' names %zu", word,
                     list.count);
    subject *which = list.items[0];
    if (set->recordings.count && !which->unavailable &&
        !text_equal(which->family, set->recordings.items[0].family))
        problem_exit(FC_EXIT_BAD_INPUT, "a recording holds VM stacks, and %s is a %s subject",
                     which->name, which->family);
    return which;
}

/* A case that names a target is run there, unless --target names another. */
static void replay_case(const options *given, const replay_set *set, const saved_case *which,
                        const char *stand_in_word, subject *instead, fc_results *results) {
    if (given->target || !which->target) {
        case_run(which, instead, results);
        return;
    }
    const target *former = catalog_use_target(targets_open(which->target));
    case_run(which, stand_in_word ? stand_in(stand_in_word, set) : NULL, results);
    catalog_use_target(former);
}

static void replay_as(const options *given, const replay_set *set, const char *word,
                      fc_results *results) {
    bool is_needed_here = given->target || set->recordings.count;
    FC_EACH (each, set->cases)
        is_needed_here |= !each->target;
    subject *instead = word && is_needed_here ? stand_in(word, set) : NULL;
    FC_EACH (each, set->recordings) {
        if (instead)
            recording_compare(each, instead, results);
        else
            recording_judge(each, results);
    }
    for (size_t i = 0; i < set->cases.count && !interrupt_seen(); i++) {
        progress_show("replaying", i, set->cases.count);
        replay_case(given, set, &set->cases.items[i], word, instead, results);
    }
    progress_clear();
}

/* The others would start an emulator that nobody has asked for. */
static replay_set shipped_cases_for(const char *target_name, fc_results *results) {
    replay_set all = replay_shipped_cases(), chosen = {0};
    FC_EACH (each, all.cases) {
        if (each->target ? target_name && strcasecmp(each->target, target_name) == 0 : !target_name)
            KEEP_PUSH(chosen.cases, *each);
        else if (!target_name)
            results_add_omission(
                results,
                (fc_omission){.what = keep_format("the cases for --target %s", each->target)});
    }
    return chosen;
}

void command_replay(const options *given, fc_results *results) {
    replay_set set =
        given->words.count ? (replay_set){0} : shipped_cases_for(given->target, results);
    fc_problem problem;
    FC_EACH (word, given->words)
        if (!replay_add(&set, *word, &problem))
            problem_exit_with(&problem);
    if (given->as.count && !given->words.count)
        problem_exit(FC_EXIT_BAD_INPUT, "--as needs a case or a recording to replay");
    if (!given->as.count)
        replay_as(given, &set, NULL, results);
    FC_EACH (word, given->as)
        replay_as(given, &set, *word, results);
}
