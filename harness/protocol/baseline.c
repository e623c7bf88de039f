#include "protocol/baseline.h"
#include "platform/linux/pages.h"
#include "support/ulimit.h"
#include <sys/mman.h>

/* Far more than the largest batch needs, unless a limit is in the way. */
static size_t baseline_bytes(void) {
    return fc_min(pages_affordable((size_t)1 << 30), ulimit_of(RLIMIT_FSIZE));
}

size_t baseline_cell_count(void) {
    return baseline_bytes() / sizeof(baseline_cell);
}

int baseline_create(void) {
    return pages_create_file(baseline_bytes());
}

baseline_cell *baseline_map(int baseline) {
    return pages_map_file(NULL, baseline_bytes(), PROT_READ | PROT_WRITE, baseline);
}

void baseline_unmap(baseline_cell *cells) {
    munmap(cells, baseline_bytes());
}
