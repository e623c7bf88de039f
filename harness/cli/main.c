/* The command line: pick the command, run it, write its results. */
#include "cli/commands.h"
#include "cli/destinations.h"
#include "languages/language.h"
#include "reports/reports.h"
#include "supervisor/catalog/catalog.h"
#include "supervisor/settings/settings.h"
#include "supervisor/targets/targets.h"
#include "supervisor/timing/machine.h"
#include "support/interrupt.h"
#include "support/problem.h"
#include "support/suggestion.h"
#include "support/text.h"
#include "support/ulimit.h"
#include <signal.h>

typedef struct {
    const char *name, *operands;
    size_t least, most; /* Operands. */
    unsigned groups;    /* One without FLAGS_OUTPUT prints for itself, and has no results. */
    command_function *run;
    const char *summary;
} command;

enum {
    REPORTING = FLAGS_OUTPUT | FLAGS_CONFIG,
    GENERATING = REPORTING | FLAGS_CASE | FLAGS_GENERATE | FLAGS_SEED,
    JUDGING = GENERATING | FLAGS_KNOWN | FLAGS_TIME | FLAGS_PROGRAM
};

/* clang-format off */
static const command commands[] = {
    {"run", "", 0, 0, REPORTING | FLAGS_SEED | FLAGS_KNOWN | FLAGS_RUN, command_run,
     "check and time the built-in subjects, and write every report"},
    {"list", "[SUBJECT...]", 0, SIZE_MAX, FLAGS_CONFIG | FLAGS_JSON | FLAGS_TARGET, command_list,
     "show subjects, frame kinds and cases"},
    {"check", "[SUBJECT...]", 0, SIZE_MAX, JUDGING | FLAGS_CHECK | FLAGS_TARGET, command_check,
     "compare each answer with the truth, on generated stacks or in a program"},
    {"diff", "SUBJECT...", 1, SIZE_MAX, GENERATING | FLAGS_TARGET, command_diff,
     "show answers side by side, for one case or the smallest where they differ"},
    {"replay", "[CASE|RECORDING|FOLDER...]", 0, SIZE_MAX,
     REPORTING | FLAGS_REPLAY | FLAGS_TARGET, command_replay,
     "run saved or shipped cases, or judge recordings"},
    {"bench", "[SUBJECT...]", 0, SIZE_MAX,
     REPORTING | FLAGS_CASE | FLAGS_SEED | FLAGS_BENCH | FLAGS_TIMINGS, command_bench,
     "measure the time and memory of a capture, by depth and window"},
    {"gate", "BASE HEAD", 2, 2, JUDGING | FLAGS_GATE, command_gate,
     "fail if HEAD is wrong where BASE was right, or is slower"},
    {"report", "RESULTS...", 1, SIZE_MAX, FLAGS_OUTPUT, command_report,
     "merge results that --json saved, such as shards, and render them"},
    {"init", "vm|native|symbols|language [PATH]", 1, 2, 0, command_init,
     "write a starter plug-in (capture.c), or the folder of a language"},
};
/* clang-format on */

static void print_overview(FILE *out) {
    fputs("framecheck tests and times backtrace capture.\n\n"
          "Usage: framecheck COMMAND [ARGUMENT...]\n\n",
          out);
    for (const command *each = commands; each < commands + FC_COUNT(commands); each++)
        fprintf(out, "  %-7s %s\n", each->name, each->summary);
    fc_strings languages = language_names();
    fprintf(out,
            "\nA SUBJECT is a built-in such as vm/innermost-outward, tool/gdb or 'native/*'; a "
            "plug-in\n"
            "(mine.c, mine.cc, mine.so); LIBRARY:SYMBOL; a name from framecheck.json; "
            "language:FOLDER;\n"
            "or a runtime, each also as in ruby:PATH: %s.\n\n"
            "Exit: 0 everything held, 1 a finding or a regression, 2 bad input, 3 could not tell.\n"
            "'framecheck COMMAND --help' lists a command's flags; --version shows the version.\n",
            text_join(&languages, ", "));
}

static void print_usage(const command *which) {
    printf("Usage: framecheck %s %s%s[FLAG...]%s\n  %s\n\n", which->name, which->operands,
           *which->operands ? " " : "",
           which->groups & FLAGS_PROGRAM ? " [-- PROGRAM [ARGUMENT...]]" : "", which->summary);
    options_print_help(stdout, which->groups);
}

static const command *find_command(const char *name) {
    suggestion nearest = {.typed = name};
    for (const command *each = commands; each < commands + FC_COUNT(commands); each++) {
        if (text_equal(each->name, name))
            return each;
        suggestion_offer(&nearest, each->name);
    }
    suggestion_offer(&nearest, "--help");
    suggestion_offer(&nearest, "--version");
    problem_exit(FC_EXIT_BAD_INPUT, "unknown %s '%s'%s", *name == '-' ? "flag" : "command", name,
                 nearest.best ? suggestion_text(&nearest) : "; see 'framecheck --help'");
}

static void check_operands(const command *which, const fc_strings *words) {
    if (words->count < which->least)
        problem_exit(FC_EXIT_BAD_INPUT, "too few arguments: framecheck %s %s", which->name,
                     which->operands);
    if (words->count > which->most)
        problem_exit(FC_EXIT_BAD_INPUT, "unexpected argument '%s': framecheck %s %s",
                     words->items[which->most], which->name, which->operands);
}

static fc_exit carry_out(const command *which, options *given) {
    fc_problem problem;
    check_operands(which, &given->words);
    if ((which->groups & FLAGS_CONFIG) && !settings_load(given->config, &problem))
        problem_exit_with(&problem);
    if ((which->groups & FLAGS_RUN) && !given->out)
        given->out = "reports/out";
    destinations_check(given);
    given->program.output_to_error = destinations_take_output(given);
    fc_results results = {.command = which->name,
                          .version = FRAMECHECK_VERSION,
                          .seeded = which->groups & FLAGS_SEED && !given->program.command.count,
                          .seed = given->check.seed};
    machine_describe(&results);
    interrupt_catch();
    catalog_use_target(targets_open(given->target));
    which->run(given, &results);
    targets_describe(&results);
    results.interrupted |= interrupt_seen();
    if (!(which->groups & FLAGS_OUTPUT))
        return interrupt_seen() ? FC_EXIT_UNSURE : FC_EXIT_HELD;
    return destinations_write(given, &results) ? reports_exit_code(&results) : FC_EXIT_BAD_INPUT;
}

static int run_command_line(int count, char **arguments) {
    /* If a parent ignores this, our workers' wait statuses would be thrown away. */
    signal(SIGCHLD, SIG_DFL);
    if (count < 2) {
        print_overview(stderr);
        return FC_EXIT_BAD_INPUT;
    }
    const char *first = arguments[1];
    if (text_equal(first, "--version")) {
        puts("framecheck " FRAMECHECK_VERSION);
    } else if (text_equal(first, "help") && count > 2) {
        print_usage(find_command(arguments[2]));
    } else if (text_equal(first, "help") || text_equal(first, "--help") ||
               text_equal(first, "-h")) {
        print_overview(stdout);
    } else {
        const command *which = find_command(first);
        options given =
            options_parse(which->name, which->groups, which->least, count - 2, arguments + 2);
        if (!given.help)
            return (int)carry_out(which, &given);
        print_usage(which);
    }
    return FC_EXIT_HELD;
}

int main(int count, char **arguments) {
    ulimit_prepare();
    return ulimit_run_main(run_command_line, count, arguments);
}
