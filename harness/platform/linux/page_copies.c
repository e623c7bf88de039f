#include "platform/linux/page_copies.h"
#include "platform/linux/mappings.h"
#include "support/files.h"
#include "support/keep.h"
#include "support/problem.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Bits of an entry in /proc/PID/pagemap. */
static const uint64_t PRESENT = 1ULL << 63, SHARED_WITH_FILE = 1ULL << 61;

typedef struct {
    const char *pid, *file;
    uint64_t start, end;
} mapping;

typedef FC_LIST(mapping) mapping_list;

typedef struct {
    int pagemap, memory;
} process_files;

/* A write through /proc/PID/mem copies the page even if it is read-only, as for a breakpoint. */
static bool copy_page(const process_files *of, uint64_t address) {
    char byte;
    return pread(of->memory, &byte, 1, (off_t)address) == 1 &&
           pwrite(of->memory, &byte, 1, (off_t)address) == 1;
}

static bool copy_pages(const process_files *of, uint64_t start, uint64_t end) {
    uint64_t entries[512], page_bytes = (uint64_t)getpagesize();
    for (uint64_t page = start / page_bytes; page < end / page_bytes;) {
        size_t count = fc_min(end / page_bytes - page, FC_COUNT(entries)),
               bytes = count * sizeof *entries;
        if (pread(of->pagemap, entries, bytes, (off_t)(page * sizeof *entries)) != (ssize_t)bytes)
            return false;
        for (size_t i = 0; i < count; i++, page++)
            if ((entries[i] & PRESENT) && (entries[i] & SHARED_WITH_FILE) &&
                !copy_page(of, page * page_bytes))
                return false;
    }
    return true;
}

static bool copy_mapping(const mapping *which, fc_problem *problem) {
    const char *folder = keep_format("/proc/%s", which->pid);
    process_files of = {open(keep_format("%s/pagemap", folder), O_RDONLY | O_CLOEXEC),
                        open(keep_format("%s/mem", folder), O_RDWR | O_CLOEXEC)};
    bool copied = of.pagemap >= 0 && of.memory >= 0 && copy_pages(&of, which->start, which->end);
    int cause = errno;
    close(of.pagemap);
    close(of.memory);
    return copied || !file_exists(folder) ||
           problem_unavailable(problem, "cannot write through /proc/PID/mem: %s", strerror(cause));
}

/* Reads a file under /proc/PID, which is empty if the process or thread has ended. */
static bool read_words(const char *folder, const char *name, const char *separators,
                       fc_strings *words, fc_problem *problem) {
    text content = {0};
    bool read = file_read_bytes(keep_format("%s/%s", folder, name), 1 << 26, &content, problem);
    *words = text_split(text_keep(&content), separators);
    return read || !file_exists(folder);
}

static bool add_mappings(mapping_list *mappings, const char *pid, fc_problem *problem) {
    memory_mappings all;
    if (!mappings_read(pid, &all, problem))
        return false;
    FC_EACH (each, all)
        if (each->is_readable && !each->is_shared && each->file)
            KEEP_PUSH(*mappings, (mapping){pid, each->identity, each->start, each->end});
    return true;
}

static bool add_children(fc_strings *pids, const char *pid, fc_problem *problem) {
    fc_strings threads = file_list_folder(keep_format("/proc/%s/task", pid));
    FC_EACH (thread, threads) {
        fc_strings children;
        if (!read_words(*thread, "children", " \n", &children, problem))
            return false;
        FC_EACH (child, children)
            KEEP_PUSH(*pids, *child);
    }
    return true;
}

static bool find_mappings(mapping_list *mappings, fc_problem *problem) {
    fc_strings pids = {0};
    KEEP_PUSH(pids, "self");
    for (size_t i = 0; i < pids.count; i++)
        if (!add_mappings(mappings, pids.items[i], problem) ||
            !add_children(&pids, pids.items[i], problem))
            return false;
    return true;
}

bool page_copies_list_files(fc_strings *files, fc_problem *problem) {
    mapping_list mappings = {0};
    bool found = find_mappings(&mappings, problem);
    FC_EACH (each, mappings)
        text_list_add_once(files, each->file);
    return found;
}

bool page_copies_make(const fc_strings *spared, fc_problem *problem) {
    mapping_list mappings = {0};
    if (!find_mappings(&mappings, problem))
        return false;
    FC_EACH (each, mappings)
        if (!text_list_contains(spared, each->file) && !copy_mapping(each, problem))
            return false;
    return true;
}
