/* framecheck replay */
#include "supervisor/replay/replay.h"
#include "cli/commands.h"
#include "supervisor/catalog/catalog.h"
#include "support/interrupt.h"
#include "support/keep.h"
#include "support/problem.h"
#include "support/progress.h"
#include "support/text.h"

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

static void replay_as(const replay_set *set, subject *instead, fc_results *results) {
    FC_EACH (each, set->recordings) {
        if (instead)
            recording_compare(each, instead, results);
        else
            recording_judge(each, results);
    }
    for (size_t i = 0; i < set->cases.count && !interrupt_seen(); i++) {
        progress_show("replaying", i, set->cases.count);
        case_run(&set->cases.items[i], instead, results);
    }
    progress_clear();
}

void command_replay(const options *given, fc_results *results) {
    replay_set set = given->words.count ? (replay_set){0} : replay_shipped_cases();
    fc_problem problem;
    FC_EACH (word, given->words)
        if (!replay_add(&set, *word, &problem))
            problem_exit_with(&problem);
    if (given->as.count && !given->words.count)
        problem_exit(FC_EXIT_BAD_INPUT, "--as needs a case or a recording to replay");
    subject_list stand_ins = {0};
    FC_EACH (word, given->as)
        KEEP_PUSH(stand_ins, stand_in(*word, &set));
    if (!stand_ins.count)
        replay_as(&set, NULL, results);
    FC_EACH (instead, stand_ins)
        replay_as(&set, *instead, results);
}
