/* The format is that of the Linux Standard Base, "Exception Frames", and of DWARF 5, 6.4. */
#include "tables/tables.h"
#include "tables/instructions.h"
#include <dwarf.h>
#include <elf.h>

static cursor segment_holding(const Elf64_Ehdr *header, uint64_t bias, uint64_t address) {
    const Elf64_Phdr *parts = (const Elf64_Phdr *)((const char *)header + header->e_phoff);
    for (const Elf64_Phdr *part = parts; part < parts + header->e_phnum; part++)
        if (part->p_type == PT_LOAD && address - bias - part->p_vaddr < part->p_filesz)
            return (cursor){(const uint8_t *)(bias + part->p_vaddr),
                            .end = (const uint8_t *)(bias + part->p_vaddr + part->p_filesz)};
    return (cursor){0};
}

/* What comes before the search table in .eh_frame_hdr. */
typedef struct {
    uint64_t first_entry, count;
    bool is_searchable;
    cursor table;
} index_header;

static index_header read_index(cursor index) {
    uint64_t base = (uint64_t)index.at;
    index_header header = {0};
    bool is_known_version = cursor_unsigned(&index, 1) == 1;
    uint8_t first = cursor_unsigned(&index, 1), count = cursor_unsigned(&index, 1);
    uint8_t table = cursor_unsigned(&index, 1);
    header.first_entry = is_known_version ? instructions_pointer(&index, first, base) : 0;
    if (count != DW_EH_PE_omit && table == (DW_EH_PE_datarel | DW_EH_PE_sdata4)) {
        header.count = (uint32_t)instructions_pointer(&index, count, base);
        header.table = cursor_take(&index, header.count * 2 * sizeof(int32_t));
        header.is_searchable = !header.table.damaged;
    }
    return header;
}

loaded_file tables_of_image(uint64_t image) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
    const Elf64_Phdr *parts = (const Elf64_Phdr *)(image + header->e_phoff);
    loaded_file file = {.code_start = UINT64_MAX};
    for (const Elf64_Phdr *part = parts + header->e_phnum; part-- > parts;)
        if (part->p_type == PT_LOAD) /* The first is the one that holds the header. */
            file.bias = image - (part->p_vaddr - part->p_offset);
    for (const Elf64_Phdr *part = parts; part < parts + header->e_phnum; part++) {
        uint64_t start = file.bias + part->p_vaddr;
        if (part->p_type == PT_GNU_EH_FRAME)
            file.index =
                (cursor){(const uint8_t *)start, .end = (const uint8_t *)start + part->p_memsz};
        if (part->p_type == PT_DYNAMIC)
            file.dynamic = (const void *)start;
        if (part->p_type == PT_LOAD && part->p_flags & PF_X) {
            file.code_start = fc_min(file.code_start, start);
            file.code_end = fc_max(file.code_end, start + part->p_memsz);
        }
    }
    file.code_start = fc_min(file.code_start, file.code_end);
    file.first_entry = read_index(file.index).first_entry;
    if (file.first_entry)
        file.frames = segment_holding(header, file.bias, file.first_entry);
    return file;
}

/* Returns the contents of the CIE or FDE at an address. */
static cursor entry_at(cursor frames, uint64_t address) {
    cursor_take(&frames, address - (uint64_t)frames.at);
    uint64_t length = cursor_unsigned(&frames, 4);
    return cursor_take(&frames, length == UINT32_MAX ? cursor_unsigned(&frames, 8) : length);
}

static void read_augmentation(cursor letters, cursor data, common_entry *common) {
    while (cursor_has_more(&letters)) {
        uint64_t letter = cursor_unsigned(&letters, 1);
        uint8_t encoding = strchr("RPL", (int)letter) ? cursor_unsigned(&data, 1) : 0;
        if (letter == 'R')
            common->pointer_encoding = encoding;
        common->is_signal_frame |= letter == 'S';
        if (letter == 'P')
            instructions_pointer(&data, encoding & ~DW_EH_PE_indirect, 0);
    }
}

static bool read_common(cursor entry, common_entry *common) {
    *common = (common_entry){.pointer_encoding = DW_EH_PE_absptr};
    bool is_common = cursor_unsigned(&entry, 4) == 0;
    uint64_t version = cursor_unsigned(&entry, 1);
    cursor letters = entry;
    while (cursor_unsigned(&entry, 1))
        continue;
    letters.end = entry.at - !entry.damaged;
    if (version >= 4)
        cursor_take(&entry, 2); /* The sizes of an address and of a segment. */
    common->code_factor = cursor_leb128(&entry, false);
    common->data_factor = cursor_leb128(&entry, true);
    common->return_column =
        version == 1 ? cursor_unsigned(&entry, 1) : cursor_leb128(&entry, false);
    bool has_letters = cursor_has_more(&letters);
    common->has_data = has_letters && cursor_unsigned(&letters, 1) == 'z';
    if (common->has_data)
        read_augmentation(letters, cursor_take(&entry, cursor_leb128(&entry, false)), common);
    common->instructions = entry;
    return is_common && !entry.damaged && has_letters == common->has_data;
}

/* Returns false if it is damaged. A CIE covers nothing. */
static bool read_function(cursor frames, cursor entry, function_entry *function) {
    uint64_t here = (uint64_t)entry.at, back = cursor_unsigned(&entry, 4);
    *function = (function_entry){0};
    if (!back || !read_common(entry_at(frames, here - back), &function->common))
        return !back && !entry.damaged;
    uint8_t encoding = function->common.pointer_encoding;
    function->start = instructions_pointer(&entry, encoding, 0);
    function->end = function->start + instructions_pointer(&entry, encoding & 0x0f, 0);
    if (function->common.has_data)
        cursor_take(&entry, cursor_leb128(&entry, false));
    function->instructions = entry;
    return !entry.damaged;
}

/* Each finds the last function that starts at or before the address, and leaves `found` alone if
 * there is none. */
static bool search(const loaded_file *file, index_header index, uint64_t address,
                   function_entry *found) {
    uint64_t base = (uint64_t)file->index.at;
    int32_t pair[2];
    size_t low = 0, high = index.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        memcpy(pair, index.table.at + middle * sizeof pair, sizeof pair);
        if (base + (uint64_t)pair[0] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return true;
    memcpy(pair, index.table.at + (low - 1) * sizeof pair, sizeof pair);
    return read_function(file->frames, entry_at(file->frames, base + (uint64_t)pair[1]), found);
}

static void scan(const loaded_file *file, uint64_t address, function_entry *found) {
    function_entry each;
    for (cursor entry = entry_at(file->frames, file->first_entry); cursor_has_more(&entry);
         entry = entry_at(file->frames, (uint64_t)entry.end))
        if (read_function(file->frames, entry, &each) && each.start <= address &&
            each.start > found->start)
            *found = each;
}

loaded_file tables_of_list(uint64_t first_entry) {
    uint64_t low = first_entry - fc_min(first_entry - 1, INT32_MAX); /* A CIE may come earlier. */
    loaded_file file = {
        .code_start = UINT64_MAX,
        .frames = {(const uint8_t *)low, .end = (const uint8_t *)first_entry + INT32_MAX},
        .first_entry = first_entry};
    function_entry each;
    for (cursor entry = entry_at(file.frames, first_entry); cursor_has_more(&entry);
         entry = entry_at(file.frames, (uint64_t)entry.end))
        if (read_function(file.frames, entry, &each) && each.end) {
            file.code_start = fc_min(file.code_start, each.start);
            file.code_end = fc_max(file.code_end, each.end);
        }
    return file;
}

void tables_find_row(const loaded_file *file, uint64_t address, table_row *row) {
    function_entry function = {0};
    index_header index = read_index(file->index);
    bool is_whole = !index.is_searchable || search(file, index, address, &function);
    if (!index.is_searchable && file->frames.at)
        scan(file, address, &function);
    bool covers = function.start <= address && address < function.end;
    *row = (table_row){.state = ROW_ABSENT,
                       .start = covers ? function.start : fc_max(function.end, file->code_start),
                       .end = function.end};
    if (covers || !is_whole)
        row->state =
            is_whole && instructions_run(&function, address, row) ? ROW_FOUND : ROW_DAMAGED;
}
