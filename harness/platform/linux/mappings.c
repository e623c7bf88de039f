#include "platform/linux/mappings.h"
#include "support/files.h"
#include "support/keep.h"
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A line is "START-END rwxp OFFSET DEVICE INODE PATH", where p stands for private. */
bool mappings_read(const char *pid, memory_mappings *mappings, fc_problem *problem) {
    const char *folder = keep_format("/proc/%s", pid);
    text content = {0};
    bool read = file_read_bytes(keep_format("%s/maps", folder), 1 << 26, &content, problem);
    fc_strings lines = text_split(text_keep(&content), "\n");
    *mappings = (memory_mappings){0};
    FC_EACH (line, lines) {
        char *rest = NULL;
        memory_mapping one = {.start = strtoull(*line, &rest, 16), .file = strchr(*line, '/')};
        one.end = strtoull(rest + 1, &rest, 16);
        one.is_readable = rest[1] == 'r';
        one.is_writable = rest[2] == 'w';
        one.is_executable = rest[3] == 'x';
        one.is_shared = rest[4] == 's';
        one.offset = strtoull(rest + strlen(" rwxp"), &rest, 16);
        fc_strings fields = one.file ? text_split(rest, " ") : (fc_strings){0};
        one.identity = fields.count ? keep_format("%s %s", fields.items[0], fields.items[1]) : NULL;
        KEEP_PUSH(*mappings, one);
    }
    return read || !file_exists(folder);
}

enum { STRETCH_PAGES = 256 };

/* In /proc/PID/pagemap, the top two bits say that a page is present or is swapped out. */
static bool is_untouched(int pagemap, uint64_t first_page) {
    uint64_t entries[STRETCH_PAGES], any = 0;
    if (pread(pagemap, entries, sizeof entries, (off_t)(first_page * sizeof *entries)) !=
        sizeof entries)
        return false;
    for (size_t i = 0; i < STRETCH_PAGES; i++)
        any |= entries[i];
    return !(any >> 62);
}

void mappings_keep_core_small(void) {
    const uint64_t page = (uint64_t)getpagesize(), stretch = STRETCH_PAGES * page;
    int pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    memory_mappings all;
    mappings_read("self", &all, &(fc_problem){0});
    FC_EACH (each, all) {
        bool is_fence = !each->file && !each->is_readable;
        if (each->is_shared || is_fence)
            madvise((void *)each->start, each->end - each->start, MADV_DONTDUMP);
        for (uint64_t at = each->start;
             !each->file && each->is_writable && at + stretch <= each->end; at += stretch)
            if (is_untouched(pagemap, at / page))
                madvise((void *)at, stretch, MADV_DONTDUMP);
    }
    close(pagemap);
}
