/* Subjects as the supervisor sees them: from the words on a command line to something that a
 * worker can open. Subjects live in kept memory. */
#ifndef FRAMECHECK_SUBJECTS_SUBJECT_H
#define FRAMECHECK_SUBJECTS_SUBJECT_H

#include "framecheck/shape.h"

typedef struct {
    const char *name;    /* As written, and as reported. */
    const char *config;  /* The settings file that a reproducer has to name, or null. */
    const char *summary; /* Of a built-in. */
    bool built_in, headline;
    bool faulty_model; /* A built-in that is wrong or wasteful on purpose. */
    bool optional;     /* Matched by a * or by default, not named. */

    const char *family; /* A plug-in's is known once it is prepared. */
    const char *source; /* To compile; `path` is then set by subject_prepare. */
    const char *path;   /* The library or the interpreter. */
    const char *symbol, *capture, *traits;
    fc_strings arguments, environment, preloads, compiler_flags, libraries;

    /* Set by subject_prepare. */
    bool prepared;
    const char *unavailable; /* Why it cannot run here, or null. */
    const char *version, *memo;
    fc_vocabulary vocabulary;
} subject;

typedef FC_LIST(subject *) subject_list;

/* Adds what one word names; a * may name several. `beside` is the file that the word came from, for
 * relative paths, or null. Named subjects come from the settings that settings_load read. */
bool subjects_add(subject_list *list, const char *word, const char *beside, fc_problem *problem);

/* The word that names the same subject in a file at `path`, or here if that is null. */
const char *subject_word_from(const subject *which, const char *path);

/* Compiles the subject if need be and opens it once in a worker. False only for bad input; one
 * that cannot run here is prepared, with `unavailable` set. */
bool subject_prepare(subject *which, fc_problem *problem);

/* The same in parallel. Bad input ends the program. */
void subjects_prepare(const subject_list *list);

/* Every built-in, and the usual program of each interpreter: optional, and not yet prepared. */
subject_list subjects_built_in(void);
subject_list subjects_interpreters(void);

/* The prepared subjects of a command line, each once; the built-ins if there are no words. */
subject_list subjects_from_words(const fc_strings *words);

#endif
