/* Reads the unwind tables of a loaded file, with no unwinder, no lock and no allocation. It is
 * framecheck's own, because it has to tell whether the others were led astray. */
#ifndef FRAMECHECK_TABLES_TABLES_H
#define FRAMECHECK_TABLES_TABLES_H

#include "tables/cursor.h"
#include "tables/row.h"

/* A file as it is mapped. */
typedef struct {
    uint64_t bias;                 /* An address less this is what the file's own symbols count. */
    uint64_t code_start, code_end; /* Around all of its code. */
    cursor index, frames; /* .eh_frame_hdr, and the segment with .eh_frame. They may be empty. */
    uint64_t first_entry;
    const void *dynamic; /* Its dynamic section, or null. */
} loaded_file;

/* Takes the address of a mapped ELF header. */
loaded_file tables_of_image(uint64_t image);

/* Takes the address of a list of entries that was made at run time, and is trusted to end. */
loaded_file tables_of_list(uint64_t first_entry);

void tables_find_row(const loaded_file *file, uint64_t address, table_row *row);

#endif
