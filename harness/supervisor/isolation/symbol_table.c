#include "supervisor/isolation/symbol_table.h"
#include "support/keep.h"

static int compare_symbols(const void *left, const void *right) {
    const table_symbol *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->rank != b->rank ? a->rank - b->rank : b->index - a->index;
}

static int rank_of(const GElf_Sym *symbol) {
    int binding = GELF_ST_BIND(symbol->st_info);
    return (symbol->st_size ? 3 : 0) + (binding == STB_GLOBAL ? 2 : binding == STB_WEAK);
}

static uint64_t end_of_section(Elf *elf, GElf_Word index, Dwarf_Addr bias) {
    GElf_Shdr header;
    return gelf_getshdr(elf_getscn(elf, index), &header) && header.sh_flags & SHF_EXECINSTR
               ? header.sh_addr + header.sh_size + bias
               : 0;
}

/* Hand-written assembly often gives a function no size. It then reaches to the next symbol, but
 * only where the table is whole: a stripped file lacks the functions in between. */
symbol_table symbol_table_of(Dwfl_Module *module) {
    symbol_table all = {0};
    bool is_whole = dwfl_module_getsymtab_first_global(module) > 1;
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start = 0;
        GElf_Word section = 0;
        Elf *elf = NULL;
        Dwarf_Addr bias = 0;
        const char *name =
            dwfl_module_getsym_info(module, i, &symbol, &start, &section, &elf, &bias);
        int type = name ? GELF_ST_TYPE(symbol.st_info) : STT_FILE;
        /* On AArch64, $x and $d only mark where code and data begin. */
        if (type == STT_FILE || type == STT_SECTION || type == STT_TLS || !*name || *name == '$' ||
            section == SHN_UNDEF)
            continue;
        uint64_t end = symbol.st_size ? start + symbol.st_size
                       : is_whole     ? end_of_section(elf, section, bias)
                                      : 0;
        if (end > start)
            KEEP_PUSH(all, (table_symbol){start, end, name, i, rank_of(&symbol)});
    }
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, compare_symbols);
    return all;
}

const table_symbol *symbol_table_find(const symbol_table *table, uint64_t address) {
    enum { MOST_INNER_LABELS = 64, HAS_SIZE = 3 };
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (table->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    /* A label may stand within a function that has a size. */
    for (size_t i = low; i > 0 && low - i < MOST_INNER_LABELS; i--)
        if (table->items[i - 1].rank >= HAS_SIZE && address < table->items[i - 1].end)
            return &table->items[i - 1];
    return low && address < table->items[low - 1].end ? &table->items[low - 1] : NULL;
}
