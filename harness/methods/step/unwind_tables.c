/* Searches .eh_frame_hdr, in the one encoding that linkers use for x86-64. */
#include "methods/step/unwind_tables.h"
#include <link.h>
#include <string.h>

typedef struct {
    uint8_t version, frames_encoding, count_encoding, table_encoding;
    int32_t frames;
    uint32_t count;
    struct {
        int32_t code, description; /* Relative to this header, and sorted by code. */
    } table[];
} table_header;

enum { UNSIGNED_4 = 0x03, SIGNED_4_FROM_HEADER = 0x3b, CODE_SIZE_IN_DESCRIPTION = 12 };

static bool table_covers(const table_header *header, uint64_t address) {
    if (header->count_encoding != UNSIGNED_4 || header->table_encoding != SIGNED_4_FROM_HEADER)
        return true; /* There are tables, at least. */
    int64_t wanted = (int64_t)(address - (uint64_t)header);
    size_t low = 0, high = header->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (header->table[middle].code <= wanted)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return false;
    uint32_t size;
    const char *description = (const char *)header + header->table[low - 1].description;
    memcpy(&size, description + CODE_SIZE_IN_DESCRIPTION, sizeof size);
    return wanted - header->table[low - 1].code < size;
}

static int module_covers(struct dl_phdr_info *module, size_t size, void *address) {
    (void)size;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++)
        if (part->p_type == PT_GNU_EH_FRAME)
            return table_covers((const table_header *)(module->dlpi_addr + part->p_vaddr),
                                *(const uint64_t *)address);
    return false;
}

bool unwind_table_covers(table_memo *memo, uint64_t address) {
    size_t slot = address % FC_COUNT(memo->asked);
    if (memo->asked[slot] != address)
        memo->has_table[slot] = dl_iterate_phdr(module_covers, &address);
    memo->asked[slot] = address;
    return memo->has_table[slot];
}
