/* Prints what a file's debugging information says of addresses, as addr2line does, so that a wrong
 * answer can be blamed on the information or on its reader. It is never taken for the truth.
 *
 * It uses libdw only to decode. Finding the unit and the scopes is where symbolisers go wrong, so
 * it does that by looking at everything. */
#include "symbols/read_debug_info.h"
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <libiberty/demangle.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SCOPES = 4096 };

typedef struct {
    Dwarf_Die unit;     /* Has the scopes. */
    Dwarf_Die skeleton; /* Has the lines. It is the same unless the DWARF is split. */
    Dwarf_Die scopes[MOST_SCOPES];
    size_t count;
    bool lacks_split_unit;
} finding;

/* A linker moves code that it drops to address 0 or 1, where a program has none. */
static bool holds(Dwarf_Die *die, Dwarf_Addr address) {
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        if (start > 1 && start <= address && address < end)
            return true;
    return false;
}

/* A real function may be described within another, or within a class, as a lambda is.
 * NOLINTNEXTLINE(misc-no-recursion): it goes as deep as the generated source is nested. */
static bool find_scopes(Dwarf_Die *parent, Dwarf_Addr address, finding *found) {
    Dwarf_Die die;
    for (int none = dwarf_child(parent, &die); !none; none = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        bool is_call = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if (is_call && holds(&die, address) && found->count < MOST_SCOPES) {
            found->count = tag == DW_TAG_subprogram ? 0 : found->count;
            found->scopes[found->count++] = die;
            find_scopes(&die, address, found);
            return true;
        }
        if (tag != DW_TAG_inlined_subroutine && find_scopes(&die, address, found))
            return true;
    }
    return false;
}

static bool find_unit(Dwarf *dwarf, Dwarf_Addr address, finding *found) {
    uint8_t type = 0;
    for (Dwarf_CU *unit = NULL; dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, &type,
                                                         &found->skeleton, &found->unit) == 0;) {
        found->lacks_split_unit = type == DW_UT_skeleton && !found->unit.addr;
        if (type != DW_UT_skeleton || found->lacks_split_unit)
            found->unit = found->skeleton;
        if (holds(&found->skeleton, address) || holds(&found->unit, address))
            return true;
    }
    return false;
}

static void print_name(const char *name) {
    char *symbol = name ? strndup(name, strcspn(name, ".")) : NULL;
    char *demangled = symbol ? cplus_demangle_v3(symbol, DMGL_PARAMS) : NULL;
    puts(demangled ? demangled : name ? name : "??");
    free(demangled);
    free(symbol);
}

static const char *name_of(Dwarf_Die *scope) {
    Dwarf_Attribute attribute;
    if (!dwarf_attr_integrate(scope, DW_AT_linkage_name, &attribute) &&
        !dwarf_attr_integrate(scope, DW_AT_name, &attribute))
        return dwarf_hasattr(scope, DW_AT_abstract_origin) ? DEBUG_INFO_NOT_READ : NULL;
    return dwarf_formstring(&attribute) ? dwarf_formstring(&attribute) : DEBUG_INFO_NOT_READ;
}

static void print_line(finding *found, Dwarf_Addr address) {
    Dwarf_Line *line = dwarf_getsrc_die(&found->skeleton, address);
    const char *file = dwarf_linesrc(line, NULL, NULL);
    int number = 0;
    dwarf_lineno(line, &number);
    printf("%s:%d\n", file ? file : "??", number);
}

static void print_call_site(finding *found, Dwarf_Die *inlined) {
    Dwarf_Attribute attribute;
    Dwarf_Word index = 0, line = 0;
    Dwarf_Files *files = NULL;
    const char *file = NULL;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &index) == 0 &&
        dwarf_getsrcfiles(&found->skeleton, &files, NULL) == 0)
        file = dwarf_filesrc(files, index, NULL, NULL);
    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line);
    printf("%s:%" PRIu64 "\n", file ? file : "??", line);
}

static void print_address(Dwfl_Module *module, Dwarf_Addr address) {
    static finding found;
    Dwarf_Addr bias = 0;
    Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
    bool has_unit = find_unit(dwarf, address - bias, &found);
    found.count = 0;
    if (has_unit)
        find_scopes(&found.unit, address - bias, &found);
    printf("0x%" PRIx64 "\n", address);
    for (size_t left = found.count ? found.count : 1; left > 0; left--) {
        const char *name = found.count                          ? name_of(&found.scopes[left - 1])
                           : has_unit && found.lacks_split_unit ? DEBUG_INFO_NOT_READ
                                                                : NULL;
        print_name(name || left > 1 ? name : dwfl_module_addrname(module, address));
        if (left < found.count)
            print_call_site(&found, &found.scopes[left]);
        else if (has_unit)
            print_line(&found, address - bias);
        else
            puts("??:0");
    }
}

int main(int count, char **arguments) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    const char *path = arguments[count - 1];
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = session ? dwfl_report_elf(session, path, path, -1, 0, true) : NULL;
    Dwarf_Addr bias = 0;
    /* With no information at all, every subject would be excused. */
    if (!module || dwfl_report_end(session, NULL, NULL) != 0 ||
        !dwfl_module_getdwarf(module, &bias)) {
        fprintf(stderr, "%s: %s\n", path, dwfl_errmsg(-1));
        return 1;
    }
    for (char line[64]; fgets(line, sizeof line, stdin);)
        print_address(module, strtoull(line, NULL, 16));
    dwfl_end(session);
    return 0;
}
