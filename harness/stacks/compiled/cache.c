#include "stacks/compiled/cache.h"
#include "platform/linux/process.h"
#include "support/files.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/problem.h"
#include "support/random.h"
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_SECONDS = 560 };

/* What is preloaded for the subject is not for a compiler. */
static bool run_script(const char *folder, const char *script, fc_problem *problem) {
    const char *words[] = {"sh", "-ec", script}, *no_preloads = "LD_PRELOAD=";
    process_plan plan = {{words, 3, 3}, {&no_preloads, 1, 1}, .folder = folder};
    process_result result;
    if (!process_run(&plan, MOST_SECONDS, &result, problem))
        return false;
    if (result.status != 0)
        problem_unavailable(problem, "its build in %s %s:\n%s", folder,
                            result.timed_out ? "did not finish" : process_fate(result.status),
                            text_string(&result.output));
    free(result.output.items);
    return result.status == 0;
}

const char *cache_open(void) {
    const char *folder = path_cache("programs");
    run_script(folder, "find . -maxdepth 1 -name 'stack-*' -mtime +30 -exec rm -rf {} +",
               &(fc_problem){0});
    /* A compiler writes down its folder with the links resolved. */
    char *real = realpath(folder, NULL);
    return real ? keep_block(real) : folder;
}

static bool write_whole(const char *path, const char *content, fc_problem *problem) {
    file_writer file;
    if (!file_begin(&file, path, problem))
        return false;
    fputs(content, file.stream);
    return file_commit(&file, problem);
}

/* The file `built` is written last, and has a checksum of each other file. An entry that is damaged
 * would otherwise be blamed on the subject. */
static bool build_in(const char *folder, const program *wanted, fc_problem *problem) {
    static const char seal[] = "rm part*.o; sums=$(find . -type f -exec sha1sum {} +); "
                               "printf '%s\\n' \"$sums\" >built";
    if (access(keep_format("%s/%s", folder, program_modules[0]), X_OK) == 0 &&
        run_script(folder, "exec sha1sum --check --strict --status built", &(fc_problem){0}))
        return true;
    return run_script(folder, "rm -rf ./*", problem) &&
           write_whole(keep_format("%s/" PROGRAM_SOURCE, folder), wanted->source.items, problem) &&
           run_script(folder, keep_format("%s%s", wanted->script.items, seal), problem);
}

/* The debugging information names the folder, so that is part of the key: a cache that has been
 * moved is not used. */
const char *cache_build(const char *cache, const program *wanted, const toolchain *tools,
                        fc_problem *problem) {
    const char *const parts[] = {cache, tools->digests, wanted->source.items};
    uint64_t key = 0;
    for (size_t i = 0; i < FC_COUNT(parts); i++)
        key = random_mix_bytes(key, parts[i], strlen(parts[i]));
    const char *folder = keep_format("%s/stack-%016" PRIx64, cache, key);
    bool built = file_create_folder(folder, problem);
    int lock = built ? file_lock(keep_format("%s/built", folder)) : -1;
    built = built && build_in(folder, wanted, problem);
    utimensat(AT_FDCWD, folder, NULL, 0);
    file_unlock(lock);
    problem->unavailable = true;
    return built ? folder : NULL;
}
