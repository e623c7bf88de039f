/* The table of languages, and their families. */
#include "stacks/language/entries.h"
#include "stacks/language/interpreter.h"

static const language ruby = {
    .name = "ruby",
    .program = "program.rb",
    .how_to_get = "install Debian's ruby package, or name one as ruby:PATH",
    .effort = {.exhaustive_stacks = 200,
               .random_stacks = 60,
               .random_depth = 8,
               .random_windows = 16,
               .deep_stacks = 2,
               .deep_windows = 4,
               .quick_depth = 1000,
               .deepest = 1000,
               .extra_frames = 2,
               .largest_number = ((size_t)1 << 62) - 1,
               .slowest_case_ms = 2000},
};

static const language python = {
    .name = "python",
    .program = "program.py",
    .how_to_get = "install Debian's python3 package, or name one as python:PATH",
    .effort = {.exhaustive_stacks = 200,
               .random_stacks = 30,
               .random_depth = 6,
               .random_windows = 10,
               .deep_stacks = 2,
               .deep_windows = 3,
               .quick_depth = 1000,
               .deepest = 1000,
               .extra_frames = 1,
               .largest_number = INT32_MAX - 1,
               .slowest_case_ms = 2000},
};

static const language erlang = {
    .name = "erlang",
    .program = "program.erl",
    .how_to_get = "install Debian's erlang-base package, or name an erl as erlang:PATH",
    .resident = true,
    .collapses_recursion = true,
    .depth_limit = 64,
    .effort = {.exhaustive_stacks = 30,
               .random_stacks = 100,
               .random_depth = 12,
               .random_windows = 16,
               .deep_stacks = 2,
               .deep_windows = 8,
               .quick_depth = 100,
               .deepest = 100,
               .extra_frames = 2,
               .largest_number = INT32_MAX,
               .slowest_case_ms = 2000},
};

/* A worker opens one subject in its life. */
static interpreter subject;

static bool open_as(const language *which, const fc_target *target, fc_opened *opened,
                    fc_problem *problem) {
    subject = (interpreter){.language = which, .target = *target};
    return interpreter_open(&subject, opened, problem);
}

static bool run(const fc_shape *shape, fc_driver *driver, fc_problem *problem) {
    return interpreter_run(&subject, shape, driver, problem);
}

static char *program(const fc_shape *shape, fc_query query) {
    return interpreter_reproducer(&subject, shape, query);
}

#define FAMILY(row)                                                                                \
    static bool open_##row(const fc_target *target, fc_opened *opened, fc_problem *problem) {      \
        return open_as(&(row), target, opened, problem);                                           \
    }                                                                                              \
    const fc_family row##_family = {.name = #row,                                                  \
                                    .open = open_##row,                                            \
                                    .run = run,                                                    \
                                    .same_function = entries_share_function,                       \
                                    .describe = entry_describe,                                    \
                                    .program = program}

FAMILY(ruby);
FAMILY(python);
FAMILY(erlang);
