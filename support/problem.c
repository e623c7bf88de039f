#include "support/problem.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SET_MESSAGE(problem, format)                                                               \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf((problem)->message, sizeof(problem)->message, format, arguments);                \
        va_end(arguments);                                                                         \
    } while (0)

bool problem_refuse(fc_problem *problem, const char *format, ...) {
    SET_MESSAGE(problem, format);
    problem->unavailable = false;
    return false;
}

bool problem_unavailable(fc_problem *problem, const char *format, ...) {
    SET_MESSAGE(problem, format);
    problem->unavailable = true;
    return false;
}

bool problem_at(fc_problem *problem, const char *format, ...) {
    fc_problem cause = *problem;
    SET_MESSAGE(problem, format);
    size_t used = strlen(problem->message);
    if (snprintf(problem->message + used, sizeof problem->message - used, ": %s", cause.message) <
        0)
        *problem = cause;
    return false;
}

void problem_exit(fc_exit code, const char *format, ...) {
    fc_problem problem;
    SET_MESSAGE(&problem, format);
    fprintf(stderr, "framecheck: %s\n", problem.message);
    exit((int)code);
}

void problem_exit_with(const fc_problem *problem) {
    problem_exit(problem->unavailable ? FC_EXIT_UNSURE : FC_EXIT_BAD_INPUT, "%s", problem->message);
}
