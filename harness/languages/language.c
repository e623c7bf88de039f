#include "languages/language.h"
#include "support/files.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/problem.h"
#include <string.h>

static const char LANGUAGES[] = "fixtures/interpreters", MAIN_FILE[] = "program.ini";

bool language_read(const language *which, const char *file, template_sections *sections,
                   fc_problem *problem) {
    enum { MOST_BYTES = 1 << 20 };
    const char *path = keep_format("%s/%s", which->folder, file);
    char *source = file_read_text(path, MOST_BYTES, problem);
    return source && (template_parse(keep_block(source), sections, problem) ||
                      problem_at(problem, "%s", path));
}

static fc_effort read_effort(const template_section *settings) {
    return (fc_effort){.exhaustive_stacks = template_number(settings, "exhaustive_stacks", 200),
                       .random_stacks = template_number(settings, "random_stacks", 60),
                       .random_depth = template_number(settings, "random_depth", 8),
                       .random_windows = template_number(settings, "random_windows", 16),
                       .deep_stacks = template_number(settings, "deep_stacks", 2),
                       .deep_windows = template_number(settings, "deep_windows", 4),
                       .quick_depth = template_number(settings, "deepest", 1000),
                       .deepest = template_number(settings, "deepest", 1000),
                       .extra_frames = template_number(settings, "extra_frames", 2),
                       .largest_number = template_number(settings, "largest_number", INT32_MAX),
                       .slowest_case_ms = 2000,
                       .ignores_cost = true};
}

static bool read_settings(language *self, fc_problem *problem) {
    self->settings = template_find(&self->sections, "language", NULL);
    const struct {
        const char *key, **value;
    } required[] = {{"interpreter", &self->interpreter},
                    {"program", &self->program},
                    {"how_to_get", &self->how_to_get}};
    for (size_t i = 0; i < FC_COUNT(required); i++)
        if (!(*required[i].value = template_get(self->settings, required[i].key)))
            return problem_unavailable(problem, "%s/%s: [language] needs the key '%s'",
                                       self->folder, MAIN_FILE, required[i].key);
    self->resident = template_get(self->settings, "resident");
    self->collapses_recursion = template_get(self->settings, "collapses_recursion");
    self->depth_limit = template_number(self->settings, "depth_limit", 0);
    self->effort = read_effort(self->settings);
    return true;
}

const language *language_find(const char *name, fc_problem *problem) {
    language *self = keep_zeroed(1, sizeof *self);
    self->name = keep_string(name);
    self->folder = path_resource(keep_format("%s/%s", LANGUAGES, name));
    return language_read(self, MAIN_FILE, &self->sections, problem) && read_settings(self, problem)
               ? self
               : NULL;
}

typedef struct {
    size_t order;
    const char *name;
} ordered_name;

static int compare_names(const void *left, const void *right) {
    const ordered_name *a = left, *b = right;
    return a->order == b->order ? strcmp(a->name, b->name) : a->order < b->order ? -1 : 1;
}

fc_strings language_names(void) {
    FC_LIST(ordered_name) found = {0};
    fc_strings folders = file_list_folder(path_resource(LANGUAGES)), names = {0};
    FC_EACH (folder, folders) {
        if (!file_exists(keep_format("%s/%s", *folder, MAIN_FILE)))
            continue;
        fc_problem ignored;
        const char *name = strrchr(*folder, '/') + 1;
        const language *read = language_find(name, &ignored);
        KEEP_PUSH(found,
                  ((ordered_name){template_number(read ? read->settings : NULL, "order", SIZE_MAX),
                                  name}));
    }
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, compare_names);
    FC_EACH (each, found)
        KEEP_PUSH(names, each->name);
    return names;
}
