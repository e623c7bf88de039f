#include "supervisor/collect/program/run.h"
#include "platform/linux/descendants.h"
#include "platform/linux/pages.h"
#include "platform/linux/process.h"
#include "platform/registers.h"
#include "protocol/program_environment.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/problem.h"
#include "support/ulimit.h"
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_LOG_BYTES ((size_t)16 << 30)
enum { MOST_GENERATED_PLACES = 1 << 24 };

static const char *obstacle_in(Elf *elf) {
    GElf_Ehdr header;
    GElf_Phdr part;
    if (!gelf_getehdr(elf, &header))
        return NULL; /* A script. */
    if (header.e_machine != EM_X86_64 || gelf_getclass(elf) != ELFCLASS64)
        return "is not for x86-64";
    for (int i = 0; gelf_getphdr(elf, i, &part); i++)
        if (part.p_type == PT_INTERP)
            return NULL;
    return "is linked statically";
}

/* The agent gets in by LD_PRELOAD. */
static const char *obstacle_to_following(const char *file, const struct stat *about) {
    if ((about->st_mode & S_ISUID && about->st_uid != getuid()) ||
        (about->st_mode & S_ISGID && about->st_gid != getgid()))
        return "is set-uid or set-gid";
    int descriptor = open(file, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    const char *obstacle = obstacle_in(elf);
    elf_end(elf);
    close(descriptor);
    return obstacle;
}

const char *run_find_program(const program_settings *settings, fc_problem *problem) {
    const char *name = settings->command.items[0];
    const char *file = strchr(name, '/') ? name : path_find_program(name);
    struct stat about;
    if (!ARCHITECTURE_FOLLOWS_PROGRAMS) {
        problem_unavailable(problem, "following a program is written for x86-64 only");
    } else if (!file || stat(file, &about) != 0) {
        problem_refuse(problem, "%s: there is no such program", name);
    } else if (!S_ISREG(about.st_mode) || access(file, X_OK) != 0) {
        problem_refuse(problem, "%s: this is not a program that you may run", name);
    } else {
        const char *obstacle = obstacle_to_following(file, &about);
        if (!obstacle)
            return file;
        problem_unavailable(problem, "%s %s, so it cannot be followed", name, obstacle);
    }
    return NULL;
}

static bool put_strings(char *to, size_t room, const fc_strings *strings, fc_problem *problem) {
    FC_EACH (string, *strings) {
        size_t bytes = *string ? strlen(*string) + 1 : 1;
        if (bytes >= room)
            return problem_refuse(problem, "'%.60s' is too long", *string);
        memcpy(to, *string ? *string : "", bytes);
        to += bytes;
        room -= bytes;
    }
    return true;
}

#define PUT_LIST(field, strings) put_strings(field, sizeof(field), strings, problem)
#define PUT(field, string) PUT_LIST(field, (&(fc_strings){(const char *[]){string}, 1, 1}))

static const char *absolute(const char *path) {
    return path && strchr(path, '/') ? path_beside(NULL, path) : path; /* It may change folder. */
}

static bool describe_subject(program_log *log, const subject *which, fc_problem *problem) {
    fc_strings preloads = {0};
    FC_EACH (path, which->preloads)
        KEEP_PUSH(preloads, absolute(*path));
    return PUT(log->subject, absolute(which->path)) && PUT(log->symbol, which->symbol) &&
           PUT(log->traits, which->traits) && PUT_LIST(log->preloads, &preloads);
}

/* Only what is written to takes up memory. */
static program_log *create_log(void) {
    size_t bytes = fc_min(pages_affordable(MOST_LOG_BYTES / 8) * 8, ulimit_of(RLIMIT_FSIZE));
    bytes = fc_max(bytes, 2 * sizeof(program_log));
    int file = pages_create_file(bytes);
    program_log *log = pages_map_file(NULL, bytes, PROT_READ | PROT_WRITE, file);
    size_t rest = bytes - sizeof *log;
    log->record_room = fc_min(rest / 16 / sizeof *log->records, UINT32_MAX >> MARK_RECORD_SHIFT);
    log->mark_room = (rest - rest / 16) / sizeof(place_mark);
    log->record_count = 1;
    size_t marks_a_slot = sizeof(generated_slot) / sizeof(place_mark);
    size_t slots = fc_min(MOST_GENERATED_PLACES, log->mark_room / 8 / marks_a_slot);
    log->modules[GENERATED_MODULE] = (logged_module){.marks = marks_a_slot, .code_bytes = slots};
    log->mark_count = (slots + 1) * marks_a_slot;
    snprintf(log->own_path, sizeof log->own_path, "/proc/%d/fd/%d", getpid(), file);
    return log;
}

static bool start(const char *file, const program_settings *settings, const program_run *run,
                  pid_t *pid, fc_problem *problem) {
    enum { ENVIRONMENT_BYTES = 8 << 20 };
    fc_strings own =
        process_environment_with(run->which ? &run->which->environment : &(fc_strings){0});
    void *room = heap_zeroed(ENVIRONMENT_BYTES, 1);
    process_plan plan = {settings->command, .file = file};
    plan.users_environment = program_environment_add(
        (char **)own.items, run->log->agent, (program_ticket){.log_path = run->log->own_path}, room,
        ENVIRONMENT_BYTES);
    plan.descriptors[STDOUT_FILENO] = settings->output_to_error ? STDERR_FILENO : 0;
    descendants_keep();
    bool started = plan.users_environment ? process_start(&plan, pid, problem)
                                          : problem_refuse(problem, "the environment is too large");
    free(own.items);
    free(room);
    return started;
}

static void add_gaps(program_run *run) {
    const program_log *log = run->log;
    for (size_t i = 0; i < LOG_COMPLAINTS && log->complaint_keys[i]; i++)
        text_list_add_once(&run->end.gaps, keep_format("%.*s", LOG_LINE_BYTES, log->complaints[i]));
    if (log->silent_subjects > 0)
        KEEP_PUSH(run->end.gaps, "a process was not checked to its end, as the subject no longer "
                                 "answered in it after a crash or a hang");
    for (size_t i = 0; i < LOG_SLOTS && !run->end.was_cut_short; i++)
        if (log->execs[i].in_use)
            text_list_add_once(
                &run->end.gaps,
                keep_format("%.*s was run, but could not be followed; it may be static, "
                            "set-uid or another user's, or have failed to load",
                            LOG_LINE_BYTES, log->execs[i].path));
}

bool run_program(const char *file, const check_settings *given, program_run *run,
                 fc_problem *problem) {
    const program_settings *settings = &given->program;
    program_log *log = run->log = create_log();
    log->modules[GENERATED_MODULE].is_wanted = !settings->modules.count;
    log->execs[0].in_use = true;
    pid_t pid = 0;
    if (!PUT(log->agent, path_without(path_resource("agent.so"), " :")) ||
        !PUT(log->execs[0].path, file) || !PUT_LIST(log->patterns, &settings->modules) ||
        (run->which && !describe_subject(log, run->which, problem)) ||
        !start(file, settings, run, &pid, problem))
        return false;
    run->end =
        watch_program(log, pid, given->seconds, run->which ? run->which->name : "checking tables");
    add_gaps(run);
    return true;
}
