/* The row for an address in the code that the tracer has seen. Only one thread at a time may ask.
 */
#ifndef FRAMECHECK_TABLES_ROWS_H
#define FRAMECHECK_TABLES_ROWS_H

#include "platform/disassembly.h"
#include "tables/row.h"

typedef struct {
    table_row row;
    uint64_t image;
    void *note; /* Of its tracer_code. */
} located_row;

/* Each returns null if no code is there. What it returns lasts until the next call. */
const located_row *rows_locate(uint64_t address);
const table_row *rows_at(uint64_t address);

/* Returns the code that an address's entry covers, which is empty if it has none. */
machine_code rows_function_at(uint64_t address);

/* Adds or withdraws a list of entries for generated code. This allocates. */
void rows_register(uint64_t first_entry, bool is_in_force);

#endif
