#include "subjects/library.h"
#include "subjects/binding.h"
#include "support/files.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/problem.h"
#include <dlfcn.h>
#include <string.h>

static bool is_library_name(const char *path) {
    return text_ends_with(path, ".so") || strstr(path, ".so.") || text_ends_with(path, ".dll");
}

static bool is_source_name(const char *path) {
    return text_ends_with(path, ".c") || text_ends_with(path, ".cc") ||
           text_ends_with(path, ".cpp") || text_ends_with(path, ".cxx");
}

word_reading library_read_word(const char *file, const char *beside, bool may_be_systems,
                               subject *made, fc_problem *problem) {
    if (!is_library_name(file) && !is_source_name(file))
        return WORD_IS_ANOTHERS;
    const char *path = path_beside(beside, file);
    if (!file_exists(path) && may_be_systems && is_library_name(file) && !strchr(file, '/')) {
        path = file;
    } else if (!file_exists(path) || file_is_folder(path)) {
        problem_refuse(problem, "%s: there is no such file", file);
        return WORD_IS_BAD;
    }
    *(is_source_name(file) ? &made->source : &made->path) = path;
    return WORD_NAMES_SUBJECT;
}

const char *library_write_word(const subject *which, const char *path) {
    const char *file = which->source ? which->source : which->path;
    if (*file != '/')
        return which->name;
    return keep_format("%s%s%s", path_seen_from(path, file), which->symbol ? ":" : "",
                       which->symbol ? which->symbol : "");
}

static bool explain_loader(const char *path, fc_problem *problem) {
    if (path_forbids_code(path))
        return problem_unavailable(problem, "cannot load it: its file system is mounted noexec");
    return problem_refuse(problem, "cannot load it: %s", dlerror());
}

void *library_load(const subject *which, loaded_subject *loaded, fc_problem *problem) {
    void *library = dlopen(which->path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        explain_loader(which->path, problem);
        return NULL;
    }
    const char *(*unavailable)(void) = dlsym(library, "framecheck_unavailable");
    const char *reason = unavailable ? unavailable() : NULL;
    if (reason) {
        problem_unavailable(problem, "%s", reason);
        return NULL;
    }
    if (!which->prepared && !binding_check(which, library, loaded, problem))
        return NULL;
    loaded->in_process = true;
    loaded->exports.setup = dlsym(library, "framecheck_setup");
    return traits_parse(&loaded->traits, dlsym(library, "framecheck_traits"), problem) ? library
                                                                                       : NULL;
}
