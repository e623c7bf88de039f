/* A plug-in exports the functions of framecheck.h, and so chooses its family. */
#include "subjects/library.h"
#include "subjects/provider.h"
#include "support/problem.h"
#include <dlfcn.h>

static word_reading read_word(const char *word, const char *beside, subject *made,
                              fc_problem *problem) {
    return library_read_word(word, beside, false, made, problem);
}

static bool load(const subject *which, loaded_subject *loaded, fc_problem *problem) {
    void *library = library_load(which, loaded, problem);
    if (!library)
        return false;
    subject_exports *exports = &loaded->exports;
    exports->capture_vm = dlsym(library, "framecheck_capture_vm");
    exports->capture = dlsym(library, "framecheck_capture");
    exports->capture_at = dlsym(library, "framecheck_capture_at");
    if (exports->capture_vm && exports->capture)
        return problem_refuse(problem, "it exports both framecheck_capture_vm and "
                                       "framecheck_capture; a plug-in serves one family");
    if (!exports->capture_vm && !exports->capture && !exports->capture_at)
        return problem_refuse(problem,
                              "it exports neither framecheck_capture_vm nor framecheck_capture, "
                              "nor framecheck_capture_at; "
                              "the function must not be static, and needs extern \"C\" in C++ (for "
                              "a function like backtrace(3), write LIBRARY:SYMBOL)");
    const void *const *provider = dlsym(library, "framecheck_provider");
    loaded->family = exports->capture_vm ? "vm" : "native";
    loaded->version = provider ? provider_of(*provider) : NULL;
    return true;
}

const subject_kind plugin_kind = {
    .name = "plugin", .read_word = read_word, .write_word = library_write_word, .load = load};
