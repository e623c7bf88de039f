#include "stacks/language/command.h"
#include "protocol/timing.h"
#include "support/keep.h"
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

/* A stack of at most this many links needs none of the room that a language's environment makes. */
enum { SHALLOW_LINKS = 32 };

static fc_strings setting_split(const interpreter *self, const char *key, const char *separators) {
    return text_split(template_get_or(self->settings, key, ""), separators);
}

static const char *with_paths(const interpreter *self, const char *pattern, const char *program) {
    return keep_block(template_filled(
        pattern, VALUES({"program", program}, {"drivers", self->language->folder},
                        {"folder", conversation_folder()}, {"interpreter", self->target.path})));
}

fc_strings command_words(const interpreter *self, const char *purpose, const char *program) {
    fc_strings words = {0}, lines = {0}, own = setting_split(self, purpose, "\n");
    if (!text_list_contains(&own, "@interpreter@")) {
        /* A user's capture may need the packages that a lean start leaves out. */
        const char *lean =
            self->target.capture ? "" : template_get_or(self->settings, "lean_start", "");
        lines = text_split(keep_format("@interpreter@\n%s\n@arguments@", lean), "\n");
    }
    FC_EACH (line, own)
        KEEP_PUSH(lines, *line);
    FC_EACH (line, lines) {
        if (!text_equal(*line, "@arguments@")) {
            KEEP_PUSH(words, with_paths(self, *line, program));
            continue;
        }
        FC_EACH (argument, self->target.arguments)
            KEEP_PUSH(words, *argument);
    }
    return words;
}

static const char *name_of(const char *variable) {
    return keep_format("%.*s", (int)strcspn(variable, "="), variable);
}

fc_strings command_default_environment(const interpreter *self) {
    fc_strings all = setting_split(self, "environment", "\n"), unset = {0};
    FC_EACH (variable, all)
        if (!getenv(name_of(*variable)))
            KEEP_PUSH(unset, with_paths(self, *variable, ""));
    return unset;
}

/* Whether the subject's settings name the variable, or the interpreter or its loader reads it. */
static bool matters(const interpreter *self, const char *variable) {
    const char *name = name_of(variable);
    fc_strings patterns = setting_split(self, "reads_environment", " \n");
    KEEP_PUSH(patterns, "LD_PRELOAD");
    KEEP_PUSH(patterns, "LD_LIBRARY_PATH");
    FC_EACH (pattern, patterns)
        if (fnmatch(*pattern, name, 0) == 0)
            return true;
    return text_list_contains(&self->target.environment, variable);
}

static bool is_control(char c) {
    return (unsigned char)c < ' ';
}

/* The command stands in a comment, which a line break would end. The shell's $'...' hides one. */
static const char *shell_word(const char *word) {
    text quoted = {0};
    const char *at = word;
    while (*at && !is_control(*at))
        at++;
    if (!*at) {
        text_add_word(&quoted, word);
        return text_keep(&quoted);
    }
    for (at = word; *at; at++)
        text_add(&quoted, is_control(*at) || strchr("'\\", *at) ? "\\%03o" : "%c", *at);
    return keep_format("$'%s'", text_keep(&quoted));
}

/* A shell would take some names for a command, so those go through env. */
static void add_variable(fc_strings *words, const char *variable) {
    const char *name = name_of(variable);
    if (fnmatch("[A-Za-z_]*([A-Za-z0-9_])", name, FNM_EXTMATCH) != 0)
        KEEP_PUSH(*words, keep_format("env %s", shell_word(variable)));
    else
        KEEP_PUSH(*words, keep_format("%s=%s", name, shell_word(variable + strlen(name) + 1)));
}

const char *command_for_user(const interpreter *self, const fc_shape *shape) {
    fc_strings words = {0}, defaults = command_default_environment(self),
               arguments = command_words(self, "alone", self->language->program);
    for (size_t i = 0; shape->count > SHALLOW_LINKS && i < defaults.count; i++)
        if (!strstr(defaults.items[i], conversation_folder()))
            add_variable(&words, defaults.items[i]);
    for (char **variable = environ; *variable; variable++)
        if (strchr(*variable, '=') && matters(self, *variable))
            add_variable(&words, *variable);
    FC_EACH (argument, arguments)
        KEEP_PUSH(words, shell_word(*argument));
    return text_join(&words, " ");
}

static void run_under_counter(const interpreter *self, const char *counter, process_plan *plan) {
    fc_strings words = text_split(counter, "\n");
    fc_strings variables = setting_split(self, "counting_environment", "\n");
    FC_EACH (word, plan->arguments)
        KEEP_PUSH(words, *word);
    plan->arguments = words;
    FC_EACH (variable, variables)
        KEEP_PUSH(plan->environment, *variable);
}

process_plan command_plan(const interpreter *self, const char *purpose) {
    const char *program = keep_format("%s%s", conversation_folder(), self->language->program);
    process_plan plan = {.arguments = command_words(self, purpose, program),
                         .environment = command_default_environment(self)};
    KEEP_PUSH(plan.environment, keep_format("FRAMECHECK_DRIVERS=%s", self->language->folder));
    KEEP_PUSH(plan.environment, keep_format("FRAMECHECK_FOLDER=%s", conversation_folder()));
    if (getenv(TIMING_COUNTER_VARIABLE) && text_equal(purpose, "serve"))
        run_under_counter(self, getenv(TIMING_COUNTER_VARIABLE), &plan);
    return plan;
}

bool command_start(conversation *talk, const interpreter *self, const char *purpose,
                   fc_problem *problem) {
    return conversation_start(talk, command_plan(self, purpose), &self->target.activity->child,
                              problem);
}
