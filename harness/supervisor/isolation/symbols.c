#include "supervisor/isolation/symbols.h"
#include "support/keep.h"
#include "support/text.h"
#include <elfutils/libdwfl.h>
#include <pthread.h>
#include <search.h>
#include <string.h>

typedef struct {
    const char *path;
    Dwfl *session;
    Dwfl_Module *module; /* Null if the file could not be read. */
    void *resolved;      /* A search tree of fc_place, by offset: libdw scans symbols linearly. */
} symbol_file;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FC_LIST(symbol_file) files;

static symbol_file *open_symbol_file(const char *path) {
    /* Unlike libdw's standard search, the one by build ID never asks a debuginfod server. */
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    FC_EACH (known, files) {
        if (text_equal(known->path, path))
            return known;
    }
    symbol_file file = {.path = keep_string(path), .session = dwfl_begin(&callbacks)};
    if (file.session) {
        file.module = dwfl_report_elf(file.session, path, path, -1, 0, true);
        dwfl_report_end(file.session, NULL, NULL);
    }
    KEEP_PUSH(files, file);
    return &files.items[files.count - 1];
}

/* libdw finds a line through .debug_aranges, which clang does not write. */
static Dwarf_Line *find_line(Dwfl_Module *module, Dwarf_Addr address) {
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, &bias);
    if (unit && dwarf_haspc(unit, address - bias) > 0)
        return dwarf_getsrc_die(unit, address - bias);
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));)
        if (dwarf_haspc(unit, address - bias) > 0)
            return dwarf_getsrc_die(unit, address - bias);
    return NULL;
}

static void look_up(Dwfl_Module *module, fc_place *place) {
    Dwarf_Addr address = place->offset - !place->is_instruction;
    GElf_Off within = 0;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, address, &within, &symbol, NULL, NULL, NULL);
    if (name && within < symbol.st_size) {
        place->name = keep_format("%.*s", (int)strcspn(name, "@"), name);
        place->within = within + !place->is_instruction;
    }

    Dwarf_Line *line = find_line(module, address);
    int number = 0;
    if (line && dwarf_lineno(line, &number) == 0 && number > 0) {
        place->line = (uint64_t)number;
        place->file = keep_string(dwarf_linesrc(line, NULL, NULL));
    }
}

static int compare_offsets(const void *a, const void *b) {
    const fc_place *left = a, *right = b;
    uint64_t first = 2 * left->offset + left->is_instruction;
    uint64_t second = 2 * right->offset + right->is_instruction;
    return (first > second) - (first < second);
}

static const fc_place *resolve_once(symbol_file *file, const fc_place *wanted) {
    fc_place **found = tfind(wanted, &file->resolved, compare_offsets);
    if (found)
        return *found;
    fc_place *place = keep_zeroed(1, sizeof *place);
    *place = (fc_place){
        .module = file->path, .offset = wanted->offset, .is_instruction = wanted->is_instruction};
    if (file->module)
        look_up(file->module, place);
    tsearch(place, &file->resolved, compare_offsets);
    return place;
}

void symbols_resolve(fc_places *places) {
    pthread_mutex_lock(&lock);
    FC_EACH (place, *places) {
        if (place->module && !place->name)
            *place = *resolve_once(open_symbol_file(place->module), place);
    }
    pthread_mutex_unlock(&lock);
}
