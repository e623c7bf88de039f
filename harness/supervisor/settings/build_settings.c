#include "supervisor/settings/build_settings.h"
#include "supervisor/json/input.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/problem.h"
#include "support/text.h"
#include <ctype.h>
#include <string.h>

/* It has to be a word of a shape. */
static bool is_name(const char *name) {
    const char *at = name;
    while (isalnum((unsigned char)*at) || (*at && strchr("_-.", *at)))
        at++;
    return isalpha((unsigned char)*name) && !*at;
}

static bool add_line(text *to, const char *key, const char *value, fc_problem *problem) {
    if (value && strpbrk(value, "\r\n"))
        return problem_refuse(problem, "'%s' holds a line break", key);
    if (value && *value)
        text_add(to, "%s = %s\n", key, value);
    return true;
}

static bool add_choice(text *to, const char *name, const json_t *entry, const char *beside,
                       fc_problem *problem) {
    static const char *const keys[] = {"cc",   "cflags",   "ldflags", "group",
                                       "like", "not_with", NULL};
    const char *compiler = NULL, *group = NULL, *like = NULL;
    fc_strings cflags = {0}, ldflags = {0}, conflicts = {0};
    if (!input_keys(entry, keys, problem) || !input_string(entry, "cc", &compiler, problem) ||
        !input_string(entry, "group", &group, problem) ||
        !input_string(entry, "like", &like, problem) ||
        !input_strings(entry, "cflags", " ", &cflags, problem) ||
        !input_strings(entry, "ldflags", " ", &ldflags, problem) ||
        !input_strings(entry, "not_with", " ,", &conflicts, problem))
        return false;
    if (!compiler && !cflags.count && !ldflags.count)
        return problem_refuse(problem, "it needs 'cc', 'cflags' or 'ldflags'");
    if (group && (compiler != NULL) != text_equal(group, "compiler"))
        return problem_refuse(problem, "'cc' goes with the group 'compiler', and no other");
    if (compiler) {
        like = like ? like : strstr(basename(compiler), "clang") ? "clang" : "gcc";
        compiler = path_of_typed_program(beside, compiler);
    }
    text_add(to, "[choice %s]\nsummary = from the settings\n", name);
    return add_line(to, "group",
                    compiler          ? "compiler"
                    : group && *group ? group
                                      : name,
                    problem) &&
           add_line(to, "cc", text_command(&(fc_strings){&compiler, compiler != NULL, 1}),
                    problem) &&
           add_line(to, "program", compiler, problem) && add_line(to, "like", like, problem) &&
           add_line(to, "cflags", text_command(&cflags), problem) &&
           add_line(to, "ldflags", text_command(&ldflags), problem) &&
           add_line(to, "not_with", text_join(&conflicts, " "), problem);
}

bool build_settings_read(const json_t *all, const char *beside, const char **builds,
                         fc_problem *problem) {
    if (all && !json_is_object(all))
        return problem_refuse(problem, "'builds' must be an object, from names to choices");
    text written = {0};
    const char *name = NULL;
    json_t *entry = NULL;
    bool fine = true;
    json_object_foreach ((json_t *)all, name, entry)
        fine = fine && ((is_name(name) ? add_choice(&written, name, entry, beside, problem)
                                       : problem_refuse(problem, "a name is a letter, and then "
                                                                 "letters, digits and _-.")) ||
                        problem_at(problem, "build '%s'", name));
    if (written.count)
        *builds = text_keep(&written);
    return fine;
}
