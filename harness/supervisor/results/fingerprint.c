#include "supervisor/results/fingerprint.h"
#include "platform/linux/process.h"
#include "subjects/compile.h"
#include "support/files.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/problem.h"
#include "support/random.h"
#include <gelf.h>
#include <string.h>

enum { LDD_SECONDS = 60 };

uint64_t fingerprint_with(uint64_t digest, const char *string) {
    return string ? random_mix_bytes(digest, string, strlen(string))
                  : random_mix(digest, UINT64_MAX);
}

/* Only what is loaded counts of a program or library: its debugging information names the folder
 * that it was built in, and its build ID follows from that. Returns false for any other file. */
static bool add_loaded_sections(uint64_t *digest, text *image) {
    elf_version(EV_CURRENT);
    Elf *file = elf_memory(image->items, image->count);
    GElf_Ehdr header;
    bool is_linked =
        file && gelf_getehdr(file, &header) && header.e_type != ET_REL && header.e_shnum;
    for (Elf_Scn *section = NULL; is_linked && (section = elf_nextscn(file, section));) {
        GElf_Shdr about;
        Elf_Data *data = elf_rawdata(section, NULL);
        if (gelf_getshdr(section, &about) && about.sh_flags & SHF_ALLOC &&
            about.sh_type != SHT_NOTE && data)
            *digest = data->d_buf ? random_mix_bytes(*digest, data->d_buf, data->d_size)
                                  : random_mix(*digest, data->d_size);
    }
    elf_end(file);
    return is_linked;
}

/* Adds nothing unless the path is that of a regular file. */
static void add_file(uint64_t *digest, const char *path) {
    if (!path || text_equal(path, "-") || !file_size(path))
        return;
    text bytes = {0};
    fc_problem problem;
    if (!file_read_bytes(path, PTRDIFF_MAX, &bytes, &problem))
        problem_exit_with(&problem);
    if (!add_loaded_sections(digest, &bytes))
        *digest = random_mix_bytes(*digest, bytes.items, bytes.count);
    free(bytes.items);
}

/* The system's files differ a little between machines that give the same answers. */
static void add_file_unless_system(uint64_t *digest, const char *path) {
    static const char *const folders[] = {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/",
                                          "/usr/include/"};
    char *real = realpath(path, NULL);
    bool is_own = real && !text_starts_with(real, path_resource(""));
    for (size_t i = 0; is_own && i < FC_COUNT(folders); i++)
        is_own = !text_starts_with(real, folders[i]);
    if (is_own)
        add_file(digest, real);
    free(real);
}

/* An absolute path within a setting, as in -I/src or HOME=/src, counts only by its file's contents.
 */
static void add_setting(uint64_t *digest, const char *setting) {
    fc_strings pieces = text_split(setting ? setting : "", " =:,\"'");
    FC_EACH (piece, pieces) {
        const char *path = *piece + (**piece == '-' && (*piece)[1] ? 2 : 0);
        *digest = random_mix_bytes(*digest, *piece,
                                   *path == '/' ? (size_t)(path - *piece) : strlen(*piece));
        add_file(digest, path);
    }
    *digest = random_mix(*digest, pieces.count);
}

static bool is_path_of_something(const char *word) {
    return *word == '/' && file_exists(word);
}

static void add_settings(uint64_t *digest, const fc_strings *settings) {
    FC_EACH (setting, *settings) {
        /* A path that stands alone may hold spaces. */
        if (is_path_of_something(*setting))
            add_file(digest, *setting);
        else
            add_setting(digest, *setting);
    }
    *digest = random_mix(*digest, settings->count);
}

/* Undoes the escapes with which a compiler writes a path for make. */
static const char *unescaped(const char *path, size_t length) {
    text plain = {0};
    for (size_t i = 0; i < length; i++) {
        i += i + 1 < length && (path[i] == '\\' ? strchr(" #", path[i + 1]) != NULL
                                                : path[i] == '$' && path[i + 1] == '$');
        text_add_bytes(&plain, path + i, 1);
    }
    return text_keep(&plain);
}

/* In a file of rules for make, each input of the build has a line of its own that ends in a colon.
 */
static bool add_inputs(uint64_t *digest, const char *rules) {
    text bytes = {0};
    fc_problem problem;
    bool read = file_read_bytes(rules, PTRDIFF_MAX, &bytes, &problem);
    fc_strings lines = text_split(text_keep(&bytes), "\n");
    FC_EACH (line, lines)
        if (text_ends_with(*line, ":"))
            add_file_unless_system(digest, unescaped(*line, strlen(*line) - 1));
    return read;
}

/* The compiled code differs with the folder and the compiler's release, so the source is compiled
 * once more, to learn what went into it. Returns false if the tools cannot say. */
static bool add_build(uint64_t *digest, const subject *which) {
    static const char *const variables[] = {"CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS", "LDLIBS"};
    for (size_t i = 0; i < FC_COUNT(variables); i++)
        add_setting(digest, getenv(variables[i]));
    add_file(digest, which->source);

    const char *headers = keep_format("%s.headers", which->path),
               *linked = keep_format("%s.linked", which->path);
    const char *const flags[] = {"-MMD",  "-MP",      "-MF",
                                 headers, "-Xlinker", keep_format("--dependency-file=%s", linked)};
    subject again = *which;
    again.compiler_flags = (fc_strings){0};
    FC_EACH (flag, which->compiler_flags)
        KEEP_PUSH(again.compiler_flags, *flag);
    for (size_t i = 0; i < FC_COUNT(flags); i++)
        KEEP_PUSH(again.compiler_flags, flags[i]);
    fc_problem problem;
    return compile_plugin(&again, &problem) && add_inputs(digest, headers) &&
           add_inputs(digest, linked);
}

/* ldd writes a line "NAME => PATH (ADDRESS)" or "PATH (ADDRESS)" for each, and none for a script.
 */
static void add_shared_libraries(uint64_t *digest, const subject *which) {
    process_plan plan = {.own_group = true};
    KEEP_PUSH(plan.arguments, "ldd");
    KEEP_PUSH(plan.arguments, which->path);
    FC_EACH (setting, which->environment)
        if (text_starts_with(*setting, "LD_LIBRARY_PATH="))
            KEEP_PUSH(plan.environment, *setting);
    process_result result;
    fc_problem problem;
    if (!process_run(&plan, LDD_SECONDS, &result, &problem))
        problem_exit(FC_EXIT_UNSURE, "--shard needs ldd: %s", problem.message);
    fc_strings lines = text_split(text_keep(&result.output), "\n\t");
    FC_EACH (line, lines) {
        const char *arrow = strstr(*line, " => "), *path = arrow ? arrow + strlen(" => ") : *line;
        const char *address = strstr(path, " (0x");
        if (address)
            add_file_unless_system(digest, keep_format("%.*s", (int)(address - path), path));
    }
}

/* The loader finds these in the folders that the settings name among the libraries. */
static void add_preloads_by_name(uint64_t *digest, const subject *which) {
    FC_EACH (folder, which->libraries)
        FC_EACH (name, which->preloads)
            add_file_unless_system(digest, keep_format("%s/%s", *folder, *name));
}

uint64_t fingerprint_of(const subject *which) {
    const char *slash = strrchr(which->name, '/');
    const char *const words[] = {slash ? slash + 1 : which->name,
                                 which->version,
                                 which->symbol,
                                 which->traits,
                                 which->builds,
                                 which->tool.pattern,
                                 which->tool.separator};
    const fc_strings *const lists[] = {
        &which->arguments, &which->environment,  &which->preloads,   &which->compiler_flags,
        &which->libraries, &which->tool.command, &which->tool.before};
    uint64_t digest = 0;
    for (size_t i = 0; i < FC_COUNT(words); i++)
        digest = fingerprint_with(digest, words[i]);
    for (size_t i = 0; i < FC_COUNT(lists); i++)
        add_settings(&digest, lists[i]);
    if (which->target)
        digest = fingerprint_with(digest, which->target->name);
    add_preloads_by_name(&digest, which);
    add_file(&digest, which->capture);
    fc_strings templates = which->templates ? file_list_folder(which->templates) : (fc_strings){0};
    FC_EACH (file, templates)
        add_file(&digest, *file);
    /* A built-in is compiled on each machine, and framecheck's version stands for its source. */
    if (which->unavailable || !which->path || text_starts_with(which->path, path_resource("")))
        return digest;
    if (!which->source || !add_build(&digest, which))
        add_file(&digest, which->path);
    if (!which->target) /* Only this machine's loader can be asked. */
        add_shared_libraries(&digest, which);
    return digest;
}
