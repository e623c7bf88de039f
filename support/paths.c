#include "support/paths.h"
#include "support/files.h"
#include "support/keep.h"
#include "support/problem.h"
#include "support/text.h"
#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

static const char *resources, *scratch;
static pid_t scratch_owner;

static void find_resources(void) {
    /* Seen from the worker, the build tree and an installation's bin folder. */
    static const char *const places[] = {".", "lib/framecheck", "../lib/framecheck"};
    char *program = keep_block(realpath("/proc/self/exe", NULL));
    const char *folder = program ? dirname(program) : ".";
    for (size_t i = 0; i < FC_COUNT(places) && !resources; i++)
        if (file_exists(keep_format("%s/%s/framecheck-worker", folder, places[i])))
            resources = keep_block(realpath(keep_format("%s/%s", folder, places[i]), NULL));
    if (!resources)
        problem_exit(FC_EXIT_UNSURE, "cannot find lib/framecheck near %s; install framecheck again",
                     folder);
}

const char *path_resource(const char *relative) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_resources);
    return keep_format("%s/%s", resources, relative);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

static void remove_scratch(void) {
    if (getpid() == scratch_owner)
        nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void create_scratch(void) {
    const char *parent = getenv("FRAMECHECK_SCRATCH");
    if (!parent)
        parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    scratch = mkdtemp(keep_format("%s/framecheck-XXXXXX", path_beside(NULL, parent)));
    if (!scratch)
        problem_exit(FC_EXIT_UNSURE, "cannot create a folder in %s: %s", parent, strerror(errno));
    scratch_owner = getpid();
    atexit(remove_scratch);
}

const char *path_scratch(const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_scratch);
    return keep_format("%s/%s", scratch, name);
}

static bool is_program(const char *path) {
    return access(path, X_OK) == 0 && !file_is_folder(path);
}

const char *path_find_program(const char *name) {
    if (strchr(name, '/'))
        return is_program(name) ? name : NULL;
    const char *search = getenv("PATH");
    fc_strings folders = text_split(search ? search : "/usr/bin:/bin", ":");
    FC_EACH (folder, folders) {
        const char *path = keep_format("%s/%s", *folder, name);
        if (is_program(path))
            return path;
    }
    return NULL;
}

const char *path_beside(const char *file, const char *path) {
    if (*path == '/')
        return path;
    if (file && strchr(file, '/'))
        path = keep_format("%s/%s", dirname(keep_format("%s", file)), path);
    const char *here = *path == '/' ? NULL : keep_block(getcwd(NULL, 0));
    return here ? keep_format("%s/%s", here, path) : path;
}

const char *path_seen_from(const char *file, const char *path) {
    const char *from = keep_block(realpath(path_beside(file, "."), NULL));
    const char *to = keep_block(realpath(path, NULL));
    if (!from || !to)
        return path_beside(NULL, path);
    fc_strings up = text_split(from, "/"), down = text_split(to, "/");
    size_t common = 0;
    while (common < fc_min(up.count, down.count) &&
           text_equal(up.items[common], down.items[common]))
        common++;
    fc_strings steps = {0};
    for (size_t i = common; i < up.count; i++)
        KEEP_PUSH(steps, "..");
    for (size_t i = common; i < down.count; i++)
        KEEP_PUSH(steps, down.items[i]);
    return common ? text_join(&steps, "/") : to;
}
