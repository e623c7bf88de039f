/* framecheck report */
#include "cli/commands.h"
#include "results/merge.h"
#include "results/saved.h"
#include "support/memory.h"
#include "support/problem.h"

void command_report(const options *given, fc_results *results) {
    saved_list files = {0};
    fc_problem problem;
    FC_EACH (path, given->words) {
        saved_results file = {.path = *path};
        if (!results_load(*path, &file.results, &problem))
            die_of(&problem);
        KEEP_PUSH(files, file);
    }
    if (!results_merge(&files, results, &problem))
        die_of(&problem);
}
