/* framecheck init */
#include "cli/commands.h"
#include "support/files.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/problem.h"
#include "support/suggestion.h"
#include "support/text.h"
#include <string.h>
#include <strings.h>

enum { STARTER_MOST_BYTES = 1 << 20 };

/* Each file among the starters is named after its family. */
static const char *starter_family(const char *word) {
    fc_strings paths = file_list_folder(path_resource("fixtures/starters")), families = {0};
    suggestion nearest = {.typed = word};
    FC_EACH (path, paths) {
        const char *family = text_split(strrchr(*path, '/'), "/.").items[0];
        if (strcasecmp(word, family) == 0)
            return family;
        suggestion_offer(&nearest, family);
        KEEP_PUSH(families, family);
    }
    problem_exit(FC_EXIT_BAD_INPUT, "a starter is for '%s' stacks, not '%s'%s",
                 text_join(&families, "' or '"), word, suggestion_text(&nearest));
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
