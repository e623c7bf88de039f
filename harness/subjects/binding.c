#include "subjects/binding.h"
#include "support/keep.h"
#include "support/problem.h"
#include "support/text.h"
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <jansson.h>
#include <link.h>

/* In glibc, a handle from dlopen is the library's link map. */
typedef struct link_map module;
typedef FC_LIST(module *) module_list;

/* Returns 0 if there is no such entry. The loader has made those that are addresses absolute. */
static uintptr_t dynamic_entry(const module *in, ElfW(Sxword) tag) {
    for (const ElfW(Dyn) *entry = in->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

static const char *string_at(const module *in, size_t offset) {
    return (const char *)dynamic_entry(in, DT_STRTAB) + offset;
}

static const ElfW(Sym) * symbol_at(const module *in, size_t index) {
    return (const ElfW(Sym) *)dynamic_entry(in, DT_SYMTAB) + index;
}

/* Only the hash tables tell. In GNU's, the last symbol ends the chain that starts last. */
static size_t symbol_count(const module *in) {
    const uint32_t *hash = (const uint32_t *)dynamic_entry(in, DT_GNU_HASH);
    const uint32_t *old_hash = (const uint32_t *)dynamic_entry(in, DT_HASH);
    if (!hash)
        return old_hash ? old_hash[1] : 0;
    uint32_t bucket_count = hash[0], first_hashed = hash[1], filter_words = hash[2], last = 0;
    const uint32_t *buckets = (const uint32_t *)((const ElfW(Addr) *)(hash + 4) + filter_words);
    for (size_t i = 0; i < bucket_count; i++)
        last = buckets[i] > last ? buckets[i] : last;
    while (last && !(buckets[bucket_count + last - first_hashed] & 1))
        last++;
    return (size_t)last + 1;
}

static module *loaded_as(const char *name) {
    return dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
}

static module *owner_of(const void *address) {
    Dl_info ignored;
    module *owner = NULL;
    return dladdr1(address, &ignored, (void **)&owner, RTLD_DL_LINKMAP) ? owner : NULL;
}

static bool is_part_of_libc(const module *which) {
    return which == loaded_as(LIBC_SO) || which == loaded_as(LIBM_SO) || which == loaded_as(LD_SO);
}

/* The program and the preloads come before a subject wherever it runs. */
static bool always_comes_first(const module *which) {
    fc_strings preloads = text_split(getenv("LD_PRELOAD") ? getenv("LD_PRELOAD") : "", " :");
    FC_EACH (name, preloads)
        if (loaded_as(*name) == which)
            return true;
    return !which->l_prev;
}

/* The library and those that it names as needed, in their order, except for libc. */
static module_list with_dependencies(module *library) {
    module_list all = {0};
    KEEP_PUSH(all, library);
    for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++) {
        module *needed =
            entry->d_tag == DT_NEEDED ? loaded_as(string_at(library, entry->d_un.d_val)) : NULL;
        if (needed && !is_part_of_libc(needed))
            KEEP_PUSH(all, needed);
    }
    return all;
}

/* A symbol that one library defines, and another provides in its place. */
typedef struct {
    const char *name;
    const module *definer, *provider;
    uintptr_t address; /* The provider's. */
} hidden_symbol;

typedef FC_LIST(hidden_symbol) hidden_list;

static void add_hidden_symbols(hidden_list *to, const module *definer) {
    for (size_t i = 1, count = symbol_count(definer); i < count; i++) {
        const ElfW(Sym) *symbol = symbol_at(definer, i);
        const char *name = string_at(definer, symbol->st_name);
        bool defined = symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS;
        const void *address = defined ? dlsym(RTLD_DEFAULT, name) : NULL;
        /* For an indirect function or a thread's variable, the symbol's value is no address. */
        if (!address || (uintptr_t)address == definer->l_addr + symbol->st_value)
            continue;
        const module *provider = owner_of(address);
        if (provider && provider != definer && !always_comes_first(provider))
            KEEP_PUSH(*to, (hidden_symbol){name, definer, provider, (uintptr_t)address});
    }
}

static bool table_binds_to(const module *in, ElfW(Sxword) table, ElfW(Sxword) size,
                           const hidden_symbol *hidden) {
    const ElfW(Rela) *relocations = (const ElfW(Rela) *)dynamic_entry(in, table);
    for (size_t i = 0; i < dynamic_entry(in, size) / sizeof *relocations; i++) {
        const ElfW(Sym) *symbol = symbol_at(in, ELF64_R_SYM(relocations[i].r_info));
        if (text_equal(string_at(in, symbol->st_name), hidden->name) &&
            *(const uintptr_t *)(in->l_addr + relocations[i].r_offset) == hidden->address)
            return true;
    }
    return false;
}

/* Whether the loader gave any of these libraries the provider's definition. */
static bool is_used(const hidden_symbol *hidden, const module_list *users) {
    FC_EACH (user, *users)
        if (table_binds_to(*user, DT_RELA, DT_RELASZ, hidden) ||
            table_binds_to(*user, DT_JMPREL, DT_PLTRELSZ, hidden))
            return true;
    return false;
}

static bool cannot_tell(const hidden_symbol *hidden, const char *why, fc_problem *problem) {
    return problem_unavailable(
        problem, "cannot tell which '%s' it would use, that of %s or of %s: %s", hidden->name,
        hidden->definer->l_name, hidden->provider->l_name, why);
}

static fc_strings names_of(const module_list *modules, size_t count) {
    fc_strings names = {0};
    for (size_t i = 0; i < count; i++)
        KEEP_PUSH(names, modules->items[i]->l_name);
    return names;
}

bool binding_check(const subject *which, void *library, loaded_subject *loaded,
                   fc_problem *problem) {
    module_list modules = with_dependencies(library);
    /* A source is part of the program, which therefore links the libraries that it is built with.
     */
    size_t linked_count = which->source ? modules.count : 1;
    hidden_list hidden = {0};
    FC_EACH (each, modules)
        if (!is_part_of_libc(*each))
            add_hidden_symbols(&hidden, *each);
    FC_EACH (symbol, hidden) {
        bool linked = which->source || symbol->definer == library;
        /* The worker speaks through its own Jansson, so no other may take that one's place. */
        bool is_workers = symbol->provider == owner_of((void *)json_object);
        if (linked && !is_workers && !which->link_line.count) {
            loaded->link_line = names_of(&modules, linked_count);
            return true;
        }
        if (is_workers && is_used(symbol, &modules))
            return cannot_tell(symbol, "framecheck needs the second, so hide the first", problem);
        if (linked && !is_workers)
            return cannot_tell(symbol, "the first cannot be preloaded from its path", problem);
        if (!linked && is_used(symbol, &modules))
            return cannot_tell(symbol,
                               "a program gets the first only if it links that library too. Name "
                               "the one that yours gets under \"preloads\" in framecheck.json",
                               problem);
    }
    return true;
}
