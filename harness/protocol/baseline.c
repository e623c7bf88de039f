#include "protocol/baseline.h"
#include "platform/linux/pages.h"
#include <sys/mman.h>

static const size_t BASELINE_BYTES = BASELINE_CELLS * sizeof(baseline_cell);

int baseline_create(void) {
    return pages_create_file(BASELINE_BYTES);
}

baseline_cell *baseline_map(int baseline) {
    return pages_map_file(NULL, BASELINE_BYTES, PROT_READ | PROT_WRITE, baseline);
}

void baseline_unmap(baseline_cell *cells) {
    munmap(cells, BASELINE_BYTES);
}
