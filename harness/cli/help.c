#include "cli/help.h"
#include "languages/language.h"
#include "support/keep.h"
#include "support/text.h"

void help_print_overview(FILE *out) {
    fputs("framecheck tests and times backtrace capture.\n\n"
          "Usage: framecheck COMMAND [ARGUMENT...]\n\n",
          out);
    for (size_t i = 0; i < command_table_count; i++)
        fprintf(out, "  %-7s %s\n", command_table_name(&command_table[i]),
                command_table[i].summary);
    fc_strings languages = language_names();
    /* clang-format off */
    fprintf(out,
            "\nA SUBJECT is what is checked:\n"
            "    an unwinder      mine.c, mine.so, LIBRARY:SYMBOL, or a built-in such as 'native/*'\n"
            "    a symboliser     addr2line:PATH, a plug-in, or a built-in such as symbols/llvm\n"
            "    a profiler       a command in framecheck.json, or a built-in such as tool/gdb\n"
            "    a runtime        %s\n"
            "                     ruby:PATH for your own build, or language:FOLDER for a new one\n"
            "With none, 'check --module NAME -- PROGRAM' checks a library's unwind tables.\n\n"
            "Exit: 0 everything held, 1 a finding or a regression, 2 bad input, 3 could not tell.\n"
            "'framecheck COMMAND --help' lists a command's flags; --version shows the version.\n",
            text_join(&languages, ", "));
    /* clang-format on */
}

void help_print_usage(const command *which) {
    printf("Usage: framecheck %s %s%s[FLAG...]%s\n  %s\n\n", command_table_name(which),
           which->operands, *which->operands ? " " : "",
           which->groups & FLAGS_PROGRAM ? " [-- PROGRAM [ARGUMENT...]]" : "", which->summary);
    options_flag_list flags = options_flags_of(which->groups);
    FC_EACH (flag, flags)
        printf("  %-22s  %s\n", keep_format("%s %s", flag->name, flag->value ? flag->value : ""),
               flag->help);
}
