/* framecheck report */
#include "cli/commands.h"
#include "supervisor/results/merge.h"
#include "supervisor/results/saved.h"
#include "support/keep.h"
#include "support/problem.h"

void command_report(const options *given, fc_results *results) {
    results_files files = {0};
    fc_problem problem;
    FC_EACH (path, given->words) {
        results_file file = {.path = *path};
        if (!results_load(*path, &file.results, &problem))
            problem_exit_with(&problem);
        KEEP_PUSH(files, file);
    }
    if (!results_merge(&files, results, &problem))
        problem_exit_with(&problem);
}
