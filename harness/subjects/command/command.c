/* A command that answers as addr2line does, written as addr2line:PATH. */
#include "platform/linux/process.h"
#include "subjects/kinds.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/problem.h"
#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <sys/wait.h>

static const char prefix[] = "addr2line:";

static word_reading read_word(const char *word, const char *beside, subject *made,
                              fc_problem *problem) {
    if (strncasecmp(word, prefix, strlen(prefix)) != 0)
        return WORD_IS_ANOTHERS;
    if (!word[strlen(prefix)]) {
        problem_refuse(problem, "%s needs the path of a program after it", prefix);
        return WORD_IS_BAD;
    }
    made->family = SUBJECT_SYMBOLS_FAMILY;
    made->path = path_of_typed_program(beside, word + strlen(prefix));
    return WORD_NAMES_SUBJECT;
}

static const char *write_word(const subject *which, const char *path) {
    (void)path;
    return strchr(which->name, '/') ? keep_format("%s%s", prefix, which->path) : which->name;
}

static bool holds_version_number(const char *line) {
    for (const char *dot = line; (dot = strchr(dot + 1, '.'));)
        if (isdigit((unsigned char)dot[-1]) && isdigit((unsigned char)dot[1]))
            return true;
    return false;
}

/* It need not know --version. A script whose tool is missing exits with 127, as a shell does. */
static bool ask_version(const char *path, loaded_subject *loaded, fc_problem *problem) {
    enum { SECONDS = 5, NOT_FOUND = 127 };
    const char *words[] = {path, "--version"};
    process_result result;
    if (!process_run(&(process_plan){.arguments = {words, 2, 2}}, SECONDS, &result, problem))
        return false;
    fc_strings lines = text_split(text_keep(&result.output), "\n");
    FC_EACH (line, lines)
        if (!loaded->version && result.status == 0 && holds_version_number(*line))
            loaded->version = keep_format("%.100s", *line + strspn(*line, " "));
    return !WIFEXITED(result.status) || WEXITSTATUS(result.status) != NOT_FOUND ||
           problem_unavailable(problem, "%s", lines.count ? lines.items[0] : "it cannot be run");
}

static bool load(const subject *which, loaded_subject *loaded, fc_problem *problem) {
    const char *found = path_find_program(which->path);
    if (!found)
        return problem_unavailable(problem, "%s is not installed, or cannot be run", which->path);
    loaded->is_command = true;
    loaded->path = path_beside(NULL, found);
    loaded->arguments = which->arguments;
    return which->prepared || ask_version(loaded->path, loaded, problem);
}

const subject_kind command_kind = {
    .name = "command", .read_word = read_word, .write_word = write_word, .load = load};
