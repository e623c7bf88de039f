#include "supervisor/gate/revision.h"
#include "platform/linux/process.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/problem.h"
#include <string.h>

/* Runs a program, whose words null ends. `last_line` may be null. A failure quotes the output. */
static bool run_in(const char *folder, const char *const *words, const char **last_line,
                   fc_problem *problem) {
    const double longest_seconds = 4 * 3600;
    enum { QUOTED_BYTES = 3000 };
    process_plan plan = {.folder = folder, .own_group = true};
    for (; *words; words++)
        KEEP_PUSH(plan.arguments, *words);
    process_result result;
    if (!process_run(&plan, longest_seconds, &result, problem))
        return false;
    size_t length = result.output.count;
    const char *output = text_keep(&result.output);
    length -= length > 0 && output[length - 1] == '\n';
    output = keep_format("%.*s", (int)length, output);
    if (result.status != 0)
        return problem_refuse(problem, "%s %s%s%s", plan.arguments.items[0],
                              process_fate(result.status), length ? ":\n" : "",
                              output + length - fc_min(length, QUOTED_BYTES));
    const char *line_break = strrchr(output, '\n');
    if (last_line)
        *last_line = line_break ? line_break + 1 : output;
    return true;
}

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

bool revision_resolve(const char *revision, const char **commit, fc_problem *problem) {
    const char *wanted = keep_format("%s^{commit}", revision);
    return run_in(NULL, WORDS("git", "rev-parse", "--verify", "--end-of-options", wanted), commit,
                  problem) ||
           problem_at(problem, "the revision '%s'", revision);
}

bool revision_build(const char *commit, const char *label, const char *command, const char **folder,
                    fc_problem *problem) {
    const char *top = NULL, *prefix = NULL, *clone = path_scratch(label);
    /* A git hook sets these to the user's repository, and a checkout would then change that. */
    unsetenv("GIT_INDEX_FILE");
    if (!run_in(NULL, WORDS("git", "rev-parse", "--show-toplevel"), &top, problem) ||
        !run_in(NULL, WORDS("git", "rev-parse", "--show-prefix"), &prefix, problem))
        return false;
    unsetenv("GIT_DIR");
    unsetenv("GIT_WORK_TREE");
    *folder = keep_format("%s/%s", clone, prefix);
    /* The fetch serves a shallow repository, from which a clone takes only the branches. */
    return run_in(NULL,
                  WORDS("git", "clone", "--quiet", "--shared", "--no-checkout", "--", top, clone),
                  NULL, problem) &&
           run_in(clone, WORDS("git", "fetch", "--quiet", "--update-shallow", "origin", commit),
                  NULL, problem) &&
           run_in(clone, WORDS("git", "checkout", "--quiet", "--detach", commit), NULL, problem) &&
           (!command || run_in(*folder, WORDS("sh", "-c", command), NULL, problem));
}
