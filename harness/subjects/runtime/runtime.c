/* A runtime is an interpreter of one of the languages, written as LANGUAGE or LANGUAGE:PATH. */
#include "languages/language.h"
#include "subjects/kinds.h"
#include "support/keep.h"
#include "support/paths.h"
#include <string.h>
#include <strings.h>

static word_reading read_word(const char *word, const char *beside, subject *made,
                              fc_problem *problem) {
    size_t length = strcspn(word, ":");
    fc_strings languages = language_names();
    FC_EACH (name, languages) {
        const char *family = *name;
        if (length != strlen(family) || strncasecmp(word, family, length) != 0)
            continue;
        /* The worker reports a language that cannot be read. */
        const language *spoken = language_find(family, problem);
        const char *program = word[length] ? word + length + 1
                              : spoken     ? spoken->interpreter
                                           : family;
        made->family = family;
        made->path = path_of_typed_program(beside, program);
        return WORD_NAMES_SUBJECT;
    }
    return WORD_IS_ANOTHERS;
}

static const char *write_word(const subject *which, const char *path) {
    (void)path;
    return strchr(which->name, '/') ? keep_format("%s:%s", which->family, which->path)
                                    : which->name;
}

/* Nothing is started yet: the stack source starts the interpreter on each program that it writes.
 */
static bool load(const subject *which, loaded_subject *loaded, fc_problem *problem) {
    (void)problem;
    loaded->path = which->path;
    loaded->arguments = which->arguments;
    loaded->environment = which->environment;
    loaded->capture = which->capture;
    return true;
}

const subject_kind runtime_kind = {.name = SUBJECT_RUNTIME_KIND,
                                   .read_word = read_word,
                                   .write_word = write_word,
                                   .bare_words = language_names,
                                   .load = load};
