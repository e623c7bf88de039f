/* framecheck init */
#include "cli/commands.h"
#include "support/files.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/problem.h"
#include "support/suggestion.h"
#include "support/text.h"
#include <strings.h>

enum { STARTER_MOST_BYTES = 1 << 20 };

static const char *starter_family(const char *word) {
    static const char *const families[] = {"vm", "native"};
    suggestion nearest = {.typed = word};
    for (size_t i = 0; i < FC_COUNT(families); i++) {
        if (strcasecmp(word, families[i]) == 0)
            return families[i];
        suggestion_offer(&nearest, families[i]);
    }
    problem_exit(FC_EXIT_BAD_INPUT, "a starter is for 'vm' or 'native' stacks, not '%s'%s", word,
                 suggestion_text(&nearest));
}

void command_init(const options *given, fc_results *results) {
    (void)results;
    const char *family = starter_family(given->words.items[0]);
    const char *path = given->words.count > 1 ? given->words.items[1] : "capture.c";
    bool to_a_file = !text_equal(path, "-");
    if (to_a_file && !text_ends_with(path, ".c"))
        problem_exit(FC_EXIT_BAD_INPUT, "the starter is C, so its name must end in .c, unlike '%s'",
                     path);
    if (to_a_file && file_exists(path))
        problem_exit(FC_EXIT_BAD_INPUT, "%s exists already; name another file", path);

    fc_problem problem;
    file_writer writer;
    const char *starter = path_resource(keep_format("fixtures/starters/%s.c", family));
    const char *source = keep_block(file_read_text(starter, STARTER_MOST_BYTES, &problem));
    if (!source || !file_begin(&writer, path, &problem))
        problem_exit_with(&problem);
    fputs(source, writer.stream);
    if (!file_commit(&writer, &problem))
        problem_exit_with(&problem);

    text next = {0};
    text_add(&next, "Next: framecheck check");
    text_add_word(&next, path);
    if (to_a_file)
        printf("Wrote %s. %s\n", path, text_string(&next));
    free(next.items);
}
