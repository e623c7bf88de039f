/* The yardstick for native timings: plain recursion and a loop, with nothing of framecheck but the
 * subject's library. Prints the median nanoseconds per frame.
 *
 *   bare_loop SUBJECT.so DEPTH [SYMBOL]    SYMBOL is a function like backtrace(3) */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SLICES = 31, SLICE_NS = 200000, ROOM = 1 << 16 };

static size_t (*capture)(void **out, size_t skip, size_t count);
static int (*like_backtrace)(void **out, int size);
static void *out[ROOM];

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double ns_per_frame(void) {
    double slices[SLICES];
    size_t times = 1;
    for (size_t slice = 0; slice < SLICES; slice++) {
        size_t frames = 0;
        double start = now_ns();
        for (size_t i = 0; i < times; i++)
            frames += capture ? capture(out, 0, ROOM) : (size_t)like_backtrace(out, ROOM);
        double taken = now_ns() - start;
        slices[slice] = taken / (double)frames;
        times *= taken < SLICE_NS ? 2 : 1;
    }
    qsort(slices, SLICES, sizeof *slices, compare);
    return slices[SLICES / 2];
}

// NOLINTNEXTLINE(misc-no-recursion)
__attribute__((noinline)) static void descend(size_t depth) {
    if (depth > 0)
        descend(depth - 1);
    else
        printf("%f\n", ns_per_frame());
    /* Saves one register, as a plain frame does: each is a further rule to interpret. */
    __asm__ volatile("" : : "r"(depth));
}

int main(int count, char **arguments) {
    void *library = count > 2 ? dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!library)
        return 2;
    void (*setup)(void) = (void (*)(void))dlsym(library, "framecheck_setup");
    if (count > 3)
        like_backtrace = (int (*)(void **, int))dlsym(library, arguments[3]);
    else
        capture = (size_t(*)(void **, size_t, size_t))dlsym(library, "framecheck_capture");
    if (!capture && !like_backtrace)
        return 2;
    if (setup)
        setup();
    descend(strtoul(arguments[2], NULL, 10));
    return 0;
}
