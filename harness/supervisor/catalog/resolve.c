/* What a word on the command line names. */
#include "languages/language.h"
#include "supervisor/settings/settings.h"
#include "support/files.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/problem.h"
#include "support/suggestion.h"
#include "support/text.h"
#include <fnmatch.h>
#include <string.h>
#include <strings.h>

static const subject built_ins[] = {
#include "built_in_subjects.inc"
};

static subject built_in(const subject *row) {
    subject made = *row;
    made.built_in = true;
    made.family = text_split(row->name, "/").items[0];
    made.path = path_resource(keep_format("subjects/%s.so", row->name));
    return made;
}

static bool as_interpreter(const char *word, const char *beside, subject *made) {
    size_t length = strcspn(word, ":");
    fc_strings languages = language_names();
    FC_EACH (name, languages) {
        const char *family = *name;
        if (length != strlen(family) || strncasecmp(word, family, length) != 0)
            continue;
        /* The worker reports a language that cannot be read. */
        fc_problem ignored;
        const language *spoken = language_find(family, &ignored);
        const char *program = word[length] ? word + length + 1
                              : spoken     ? spoken->interpreter
                                           : family;
        /* A shell leaves a ~ alone after the colon. */
        if (text_starts_with(program, "~/") && getenv("HOME"))
            program = keep_format("%s%s", getenv("HOME"), program + 1);
        const char *found = strchr(program, '/') ? NULL : path_find_program(program);
        const char *near = path_beside(beside, program);
        made->family = family;
        made->path = found                                             ? found
                     : strchr(program, '/') || path_find_program(near) ? near
                                                                       : program;
        return true;
    }
    return false;
}

static bool is_library_name(const char *path) {
    return text_ends_with(path, ".so") || strstr(path, ".so.");
}

static bool is_source_name(const char *path) {
    return text_ends_with(path, ".c") || text_ends_with(path, ".cc") ||
           text_ends_with(path, ".cpp") || text_ends_with(path, ".cxx");
}

static bool refuse_unknown(const char *word, fc_problem *problem) {
    suggestion nearest = {.typed = word};
    for (size_t i = 0; i < FC_COUNT(built_ins); i++)
        suggestion_offer(&nearest, built_ins[i].name);
    fc_strings languages = language_names();
    FC_EACH (name, languages)
        suggestion_offer(&nearest, *name);
    FC_EACH (named, settings_loaded()->subjects)
        suggestion_offer(&nearest, named->details.name);
    return problem_refuse(problem, "unknown subject '%s'%s", word,
                          nearest.best
                              ? suggestion_text(&nearest)
                              : "; give a name from 'framecheck list', a .c, .cc or .so file, or "
                                "LIBRARY:SYMBOL");
}

static bool as_file(const char *word, const char *beside, subject *made, fc_problem *problem) {
    const char *colon = strrchr(word, ':'), *file = word;
    if (colon && !strchr(colon, '/') && !file_exists(path_beside(beside, word))) {
        file = keep_format("%.*s", (int)(colon - word), word);
        made->symbol = colon + 1;
        made->family = "native";
    }
    if (!is_library_name(file) && !is_source_name(file))
        return refuse_unknown(word, problem);
    const char *path = path_beside(beside, file);
    if (!file_exists(path) && made->symbol && is_library_name(file) && !strchr(file, '/'))
        path = file; /* A system library, which the loader finds. */
    else if (!file_exists(path) || file_is_folder(path))
        return problem_refuse(problem, "%s: there is no such file", file);
    *(is_source_name(file) ? &made->source : &made->path) = path;
    return true;
}

/* Fills in what the word stands for, and keeps the rest of `made`. */
static bool resolve(const char *word, const char *beside, subject *made, fc_problem *problem) {
    for (size_t i = 0; i < FC_COUNT(built_ins); i++) {
        if (strcasecmp(built_ins[i].name, word) != 0)
            continue;
        subject found = built_in(&built_ins[i]);
        if (!made->name)
            *made = found;
        made->family = found.family;
        made->path = found.path;
        made->symbol = found.symbol;
        made->unavailable = found.unavailable;
        return true;
    }
    if (!made->name)
        made->name = word;
    return as_interpreter(word, beside, made) || as_file(word, beside, made, problem);
}

static void add(subject_list *list, subject made) {
    FC_EACH (earlier, *list) {
        if (text_equal((*earlier)->name, made.name)) {
            (*earlier)->optional &= made.optional;
            return;
        }
    }
    subject *kept = keep_zeroed(1, sizeof *kept);
    *kept = made;
    KEEP_PUSH(*list, kept);
}

static bool add_named(subject_list *list, const named_subject *named, bool optional,
                      fc_problem *problem) {
    subject made = named->details;
    made.optional = optional;
    if (!resolve(named->word, settings_loaded()->path, &made, problem))
        return problem_at(problem, "%s: subject '%s'", settings_loaded()->path, made.name);
    add(list, made);
    return true;
}

static bool add_matches(subject_list *list, const char *pattern, fc_problem *problem) {
    bool matched = false;
    for (size_t i = 0; i < FC_COUNT(built_ins); i++) {
        if (fnmatch(pattern, built_ins[i].name, FNM_CASEFOLD) != 0)
            continue;
        subject made = built_in(&built_ins[i]);
        made.optional = matched = true;
        add(list, made);
    }
    FC_EACH (named, settings_loaded()->subjects) {
        if (fnmatch(pattern, named->details.name, 0) != 0)
            continue;
        matched = true;
        if (!add_named(list, named, true, problem))
            return false;
    }
    return matched ||
           problem_refuse(problem, "no subject matches '%s'; see 'framecheck list'", pattern);
}

bool subjects_add(subject_list *list, const char *word, const char *beside, fc_problem *problem) {
    FC_EACH (named, settings_loaded()->subjects)
        if (text_equal(named->details.name, word))
            return add_named(list, named, false, problem);
    if (strchr(word, '*') && !file_exists(path_beside(beside, word)))
        return add_matches(list, word, problem);
    subject made = {0};
    if (!resolve(word, beside, &made, problem))
        return false;
    /* A reproducer must work from here, not from the folder of the file that named it. */
    if (beside)
        made.name = subject_word_from(&made, NULL);
    add(list, made);
    return true;
}

const char *subject_word_from(const subject *which, const char *path) {
    const char *file = which->source ? which->source : which->path;
    FC_EACH (named, settings_loaded()->subjects)
        if (text_equal(named->details.name, which->name))
            return which->name;
    if (which->built_in || *file != '/')
        return which->name;
    subject probe = {0};
    if (as_interpreter(which->name, NULL, &probe))
        return strchr(which->name, '/') ? keep_format("%s:%s", probe.family, file) : which->name;
    return keep_format("%s%s%s", path_seen_from(path, file), which->symbol ? ":" : "",
                       which->symbol ? which->symbol : "");
}

subject_list subjects_built_in(void) {
    subject_list all = {0};
    for (size_t i = 0; i < FC_COUNT(built_ins); i++) {
        subject made = built_in(&built_ins[i]);
        made.optional = true;
        add(&all, made);
    }
    return all;
}

subject_list subjects_interpreters(void) {
    subject_list all = {0};
    fc_strings languages = language_names();
    FC_EACH (name, languages) {
        subject made = {.name = *name, .optional = true};
        as_interpreter(made.name, NULL, &made);
        add(&all, made);
    }
    return all;
}
