#include "agent/snapshot.h"
#include "platform/tracer.h"
#include "support/heap.h"
#include <string.h>

/* More than this is a buffer, which would cost every process dearly, and not a lock. */
enum { MOST_BYTES = 1 << 20 };

typedef struct {
    uint64_t code; /* An address in its library's. */
    char *start, *copy;
    size_t bytes;
} saved_segment;

static FC_LIST(saved_segment) saved;

static int save_library(struct dl_phdr_info *library, size_t size, void *first) {
    (void)size;
    const struct link_map *map = first;
    while (map && map->l_name != library->dlpi_name)
        map = map->l_next;
    uint64_t code = 0, start = 0, end = 0, read_only_end = 0;
    for (size_t i = 0; map && i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &library->dlpi_phdr[i];
        uint64_t address = library->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD && part->p_flags & PF_X)
            code = address;
        if (part->p_type == PT_LOAD && part->p_flags & PF_W)
            start = address, end = address + part->p_memsz;
        if (part->p_type == PT_GNU_RELRO)
            read_only_end = address + part->p_memsz;
    }
    start = fc_max(start, read_only_end);
    if (start && start < end) {
        size_t bytes = fc_min(end - start, MOST_BYTES);
        PUSH(saved, (saved_segment){code, (char *)start,
                                    memcpy(heap_zeroed(bytes, 1), (char *)start, bytes), bytes});
    }
    return 0;
}

void snapshot_take(const struct link_map *first) {
    dl_iterate_phdr(save_library, (void *)first);
}

void snapshot_restore(void) {
    tracer_code has_run;
    FC_EACH (segment, saved)
        if (!tracer_find_code(segment->code, &has_run))
            memcpy(segment->start, segment->copy, segment->bytes);
}
