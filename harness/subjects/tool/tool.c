/* A tool that looks at a parked process from outside. It is named only in settings. */
#include "subjects/kinds.h"
#include "subjects/version.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/problem.h"
#include "support/text.h"
#include "tools/placeholders.h"

/* A program that is not on PATH may be one that comes with framecheck. */
static bool find_program(fc_strings *words, fc_problem *problem) {
    if (!words->count)
        return true;
    const char *name = words->items[0], *found = path_find_program(name);
    found = found ? found : path_find_program(path_resource(keep_format("tools/%s", name)));
    if (!found)
        return problem_unavailable(problem, "%s is not installed, or cannot be run", name);
    words->items[0] = path_beside(NULL, found);
    return true;
}

static bool ask_version(const tool_description *tool, const char **version, fc_problem *problem) {
    fc_strings words = {0};
    KEEP_PUSH(words, tool->command.items[0]);
    FC_EACH (word, tool->version)
        KEEP_PUSH(words, *word);
    return !tool->version.count || version_ask(&words, version, problem);
}

/* Addresses are judged on machine frames, and names and lines on generated source. */
static bool choose_family(const tool_reader *reader, loaded_subject *loaded, fc_problem *problem) {
    const bool *gives = reader->gives;
    bool has_source = gives[SAMPLE_FUNCTION] || gives[SAMPLE_LINE];
    if (!loaded->family) {
        loaded->family = gives[SAMPLE_ADDRESS] ? "native" : SUBJECT_SYMBOLS_FAMILY;
        loaded->further_family =
            gives[SAMPLE_ADDRESS] && has_source ? SUBJECT_SYMBOLS_FAMILY : NULL;
    }
    loaded->traits.no_inlined_frames = !gives[SAMPLE_LINE];
    return has_source || text_equal(loaded->family, "native") ||
           problem_refuse(problem, "on %s stacks, the pattern needs a group 'function' or 'line'",
                          loaded->family);
}

static bool load(const subject *which, loaded_subject *loaded, fc_problem *problem) {
    tool_reader *reader = keep_zeroed(1, sizeof *reader);
    tool_description *tool = &reader->description;
    loaded->tool = reader;
    loaded->path = which->path;
    loaded->arguments = which->arguments;
    loaded->environment = which->environment;
    if (!samples_compile(&which->tool, reader, problem) || !placeholders_check(tool, problem) ||
        !choose_family(reader, loaded, problem) || !find_program(&tool->command, problem) ||
        !find_program(&tool->before, problem))
        return false;
    return which->prepared || ask_version(tool, &loaded->version, problem);
}

const subject_kind tool_kind = {.name = SUBJECT_TOOL_KIND, .has_releases = true, .load = load};
