/* The one family that serves every language. */
#include "stacks/language/entries.h"
#include "stacks/language/interpreter.h"

/* A worker opens one subject in its life. */
static interpreter subject;

static bool open_language(const fc_target *target, fc_opened *opened, fc_problem *problem) {
    subject = (interpreter){.language = language_find(target->family, problem), .target = *target};
    return subject.language && interpreter_open(&subject, opened, problem);
}

static bool run(const fc_shape *shape, fc_driver *driver, fc_problem *problem) {
    return interpreter_run(&subject, shape, driver, problem);
}

static char *program(const fc_shape *shape, fc_query query) {
    return interpreter_reproducer(&subject, shape, query);
}

const fc_family language_family = {.name = "language",
                                   .names = language_names,
                                   .open = open_language,
                                   .run = run,
                                   .same_function = entries_share_function,
                                   .describe = entry_describe,
                                   .program = program};
