#include "platform/linux/pages.h"
#include "support/problem.h"
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static _Noreturn void give_up(size_t bytes) {
    problem_exit(FC_EXIT_UNSURE, "cannot map %zu KiB of memory: %s", bytes >> 10, strerror(errno));
}

void *pages_fenced(size_t bytes, size_t fence) {
    char *all = mmap(NULL, bytes + 2 * fence, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (all == MAP_FAILED || mprotect(all + fence, bytes, PROT_READ | PROT_WRITE) != 0)
        give_up(bytes);
    return all + fence;
}

int pages_create_file(size_t bytes) {
    int file = memfd_create("framecheck", MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, (off_t)bytes) != 0)
        give_up(bytes);
    return file;
}

void *pages_map_file(void *address, size_t bytes, int protection, int file) {
    void *mapped =
        mmap(address, bytes, protection, MAP_SHARED | (address ? MAP_FIXED : 0), file, 0);
    if (mapped == MAP_FAILED)
        give_up(bytes);
    return mapped;
}
