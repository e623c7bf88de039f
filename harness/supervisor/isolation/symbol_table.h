/* A module's symbols, sorted. libdw searches them one by one, which a large program makes slow. */
#ifndef FRAMECHECK_ISOLATION_SYMBOL_TABLE_H
#define FRAMECHECK_ISOLATION_SYMBOL_TABLE_H

#include "framecheck/basics.h"
#include <elfutils/libdwfl.h>

typedef struct {
    uint64_t start, end;
    const char *name;
    int index, rank; /* Of several at one address, that of the highest rank names it. */
} table_symbol;

typedef FC_LIST(table_symbol) symbol_table;

/* The table is in kept memory. */
symbol_table symbol_table_of(Dwfl_Module *module);
/* Returns null if no symbol covers the address. */
const table_symbol *symbol_table_find(const symbol_table *table, uint64_t address);

#endif
