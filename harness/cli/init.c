/* framecheck init */
#include "cli/commands.h"
#include "support/files.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/problem.h"
#include "support/suggestion.h"
#include "support/text.h"
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { STARTER_MOST_BYTES = 1 << 20 };

/* Returns the path of a starter: a file that is named after the word, or a language's folder. */
static const char *find_starter(const char *word) {
    fc_strings paths = file_list_folder(path_resource("fixtures/starters")), families = {0};
    suggestion nearest = {.typed = word};
    FC_EACH (path, paths) {
        const char *family = text_split(strrchr(*path, '/'), "/.").items[0];
        if (strcasecmp(word, family) == 0)
            return *path;
        suggestion_offer(&nearest, family);
        KEEP_PUSH(families, family);
    }
    problem_exit(FC_EXIT_BAD_INPUT, "a starter is '%s', not '%s'%s", text_join(&families, "' or '"),
                 word, suggestion_text(&nearest));
}

static bool copy_file(const char *from, const char *to, fc_problem *problem) {
    file_writer writer;
    const char *source = keep_block(file_read_text(from, STARTER_MOST_BYTES, problem));
    if (!source || !file_begin(&writer, to, problem))
        return false;
    fputs(source, writer.stream);
    return file_commit(&writer, problem);
}

/* Returns the subject. The files are written beside the folder first, so that it is never partial.
 */
static const char *copy_folder(const char *starter, const char *typed) {
    fc_strings parts = text_split(typed, "/"), files = file_list_folder(starter);
    const char *folder = keep_format("%s%s", *typed == '/' ? "/" : "", text_join(&parts, "/"));
    const char *draft = keep_format("%s.%d.new", folder, getpid());
    if (!*folder || file_list_folder(folder).count ||
        (file_exists(folder) && !file_is_folder(folder)))
        problem_exit(FC_EXIT_BAD_INPUT, "'%s' exists already; name a new folder", typed);
    fc_problem problem;
    bool fine = file_create_folder(draft, &problem);
    FC_EACH (file, files)
        fine = fine && copy_file(*file, keep_format("%s%s", draft, strrchr(*file, '/')), &problem);
    if (fine && rename(draft, folder) == 0)
        return keep_format("language:%s", folder);
    if (fine)
        problem_refuse(&problem, "cannot create '%s': %s", typed, strerror(errno));
    path_remove_tree(draft);
    problem_exit_with(&problem);
}

static void copy_new_file(const char *starter, const char *path, const char *language) {
    bool to_a_file = !text_equal(path, "-");
    const char *ending = strrchr(starter, '.');
    if (to_a_file && !text_ends_with(path, ending))
        problem_exit(FC_EXIT_BAD_INPUT,
                     "the starter is %s, so its name must end in %s, unlike '%s'", language, ending,
                     path);
    if (to_a_file && file_exists(path))
        problem_exit(FC_EXIT_BAD_INPUT, "%s exists already; name another file", path);
    fc_problem problem;
    if (!copy_file(starter, path, &problem))
        problem_exit_with(&problem);
}

void command_init(const options *given, fc_results *results) {
    (void)results;
    const char *starter = find_starter(given->words.items[0]);
    const char *path = given->words.count > 1 ? given->words.items[1] : NULL;
    fc_strings operands = {0};
    if (file_is_folder(starter)) {
        path = path ? path : "my-language";
        KEEP_PUSH(operands, copy_folder(starter, path));
    } else if (text_ends_with(starter, ".json")) {
        KEEP_PUSH(operands, "mine");
        if (path)
            KEEP_PUSH(operands, keep_format("--config=%s", path));
        copy_new_file(starter, path = path ? path : "framecheck.json", "JSON");
    } else {
        copy_new_file(starter, path = path ? path : "capture.c", "C");
        KEEP_PUSH(operands, path);
    }
    if (!text_equal(path, "-"))
        printf("Wrote %s. Next: framecheck check %s\n", path, text_command(&operands));
}
