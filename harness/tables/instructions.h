/* Call frame instructions, which build a function's rows. */
#ifndef FRAMECHECK_TABLES_INSTRUCTIONS_H
#define FRAMECHECK_TABLES_INSTRUCTIONS_H

#include "tables/cursor.h"
#include "tables/row.h"

/* A CIE: what many functions have in common. */
typedef struct {
    uint64_t code_factor, data_factor, return_column;
    uint8_t pointer_encoding;
    bool is_signal_frame, has_data;
    cursor instructions;
} common_entry;

/* An FDE. */
typedef struct {
    common_entry common;
    uint64_t start, end;
    cursor instructions;
} function_entry;

/* Reads an address in one of the DW_EH_PE encodings. `data` is the base for DW_EH_PE_datarel. */
uint64_t instructions_pointer(cursor *from, uint8_t encoding, uint64_t data);

/* Fills in the rules of a row that has none. Returns false if the instructions are damaged. */
bool instructions_run(const function_entry *function, uint64_t address, table_row *row);

#endif
