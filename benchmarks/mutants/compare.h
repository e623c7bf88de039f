/* What the two comparing programs share. Each is given the original library and a mutant, and exits
 * with 0 only if the two always answer alike. A crash or a hang ends it by a signal. They use
 * nothing of framecheck but its header. */
#ifndef COMPARE_H
#define COMPARE_H

#include <dlfcn.h>
#include <framecheck.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>

enum { PAGE = 4096, DEEPEST = 70000 };

static void *captures[2];

static void load_both(char **paths, const char *export) {
    for (size_t side = 0; side < 2; side++) {
        void *library = dlopen(paths[side], RTLD_NOW);
        if (!library)
            exit(2);
        void (*setup)(void) = (void (*)(void))dlsym(library, "framecheck_setup");
        if (setup)
            setup();
        captures[side] = dlsym(library, export);
    }
}

/* Allows processor time for what follows. No comparison takes a tenth of it. */
static void restart_timer(void) {
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 500000}, NULL);
}

/* Whole pages, with a page before them and one after them that cannot be touched. */
static char *fenced(size_t bytes) {
    char *all = mmap(NULL, bytes + 2 * (size_t)PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (all == MAP_FAILED || mprotect(all + PAGE, bytes, PROT_READ | PROT_WRITE) != 0)
        exit(2);
    return all + PAGE;
}

/* Room for `bytes` that touches the fence at one end. There are three such areas. */
static void *at_fence(size_t area, size_t bytes, bool at_end) {
    enum { AREA_BYTES = 1 << 20 };
    static char *areas[3];
    if (!areas[area])
        areas[area] = fenced(AREA_BYTES);
    return at_end ? areas[area] + AREA_BYTES - bytes : areas[area];
}

#endif
