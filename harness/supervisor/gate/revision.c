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
    process_plan plan = {.folder = folder, .own_group = true, .is_users_build = true};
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

/* Variables that a git hook sets to the user's repository, which a build would then change. */
#define OUTSIDE_THE_REPOSITORY                                                                     \
    "unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY GIT_PREFIX; "

/* Makes a repository at $1 that borrows the objects of the current one, and checks out $2 there.
 *
 * `git clone` would not do. It is refused where safe.directory names only the working tree, cannot
 * get the files that a partial clone lacks, and gives relative submodule URLs the wrong origin. So
 * the user's own repository writes the files, with its remotes, credentials and filters. */
static const char checkout_script[] =
    "set -e; there=$1 commit=$2\n"
    "in_copy() (" OUTSIDE_THE_REPOSITORY "exec git -C \"$there\" \"$@\")\n"
    "top=$(git rev-parse --show-toplevel)\n"
    "shared=$(CDPATH= cd -P \"$(git rev-parse --git-common-dir)\" && pwd)\n"
    "mkdir \"$there\"\n"
    "in_copy init --quiet --template= --object-format=\"$(git rev-parse --show-object-format)\"\n"
    "printf '%s/objects\\n' \"$shared\" >\"$there/.git/objects/info/alternates\"\n"
    "if [ -f \"$shared/shallow\" ]; then cp \"$shared/shallow\" \"$there/.git/\"; fi\n"
    "git for-each-ref --format='create %(refname) %(objectname)' refs/heads refs/remotes refs/tags "
    "|\n"
    "    in_copy update-ref --stdin\n"
    "in_copy update-ref --no-deref HEAD \"$commit\"\n"
    "origin=$(git ls-remote --get-url 2>/dev/null) || origin=$top\n"
    "case $origin in /* | *:*) ;; *) origin=$top/$origin ;; esac\n"
    "in_copy config remote.origin.url \"$origin\"\n"
    "own=$(git rev-parse --absolute-git-dir)\n"
    "cd \"$there\"\n"
    "GIT_INDEX_FILE=$there/.git/index git --git-dir=\"$own\" --work-tree=. \\\n"
    "    -c core.sparseCheckout=false -c core.splitIndex=false -c core.fsmonitor= \\\n"
    "    read-tree --reset -u --no-recurse-submodules \"$commit\"\n";

bool revision_build(const char *commit, const char *label, const char *command, const char **folder,
                    fc_problem *problem) {
    const char *prefix = NULL, *copy = path_scratch(label);
    if (!run_in(NULL, WORDS("git", "rev-parse", "--show-prefix"), &prefix, problem))
        return false;
    if (!run_in(NULL, WORDS("sh", "-c", checkout_script, "sh", copy, commit), NULL, problem))
        return problem_at(problem, "the checkout");
    *folder = keep_format("%s/%s", copy, prefix);
    return !command ||
           run_in(*folder, WORDS("sh", "-c", keep_format(OUTSIDE_THE_REPOSITORY "%s", command)),
                  NULL, problem);
}
