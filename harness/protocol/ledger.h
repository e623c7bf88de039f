/* A ledger is a sparse file in memory with one cell for each case of a batch. A gate's base fills
 * it in and its head reads it, which is how the two are compared case by case. */
#ifndef FRAMECHECK_LEDGER_H
#define FRAMECHECK_LEDGER_H

#include "framecheck/basics.h"

/* One bit for each fault that the case showed. That of FC_NO_FAULT says that it ran. */
typedef uint32_t ledger_cell;

typedef enum { LEDGER_NONE, LEDGER_WRITE, LEDGER_READ } ledger_mode;

/* Far more than the largest batch has cases. */
enum { LEDGER_CELLS = 1 << 28 };

/* Returns a descriptor. */
int ledger_create(void);
ledger_cell *ledger_map(int ledger);
void ledger_unmap(ledger_cell *cells);

#endif
