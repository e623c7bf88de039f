#include "protocol/ledger.h"
#include "support/pages.h"
#include <sys/mman.h>

static const size_t LEDGER_BYTES = LEDGER_CELLS * sizeof(ledger_cell);

int ledger_create(void) {
    return pages_create_file(LEDGER_BYTES);
}

ledger_cell *ledger_map(int ledger) {
    return pages_map_file(NULL, LEDGER_BYTES, PROT_READ | PROT_WRITE, ledger);
}

void ledger_unmap(ledger_cell *cells) {
    munmap(cells, LEDGER_BYTES);
}
