/* Whether code has an unwind table, found out without an unwinder. */
#ifndef FRAMECHECK_STEP_UNWIND_TABLES_H
#define FRAMECHECK_STEP_UNWIND_TABLES_H

#include "framecheck/basics.h"

/* Earlier answers, good until a library is unloaded. It starts as all zeroes. */
enum { TABLE_MEMO_SLOTS = 4093 };
typedef struct {
    uint64_t asked[TABLE_MEMO_SLOTS];
    bool has_table[TABLE_MEMO_SLOTS];
} table_memo;

/* Takes the loader's lock. */
bool unwind_table_covers(table_memo *memo, uint64_t address);

#endif
