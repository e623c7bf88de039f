/* What a plug-in does to the clock of fake_clock.c. Without that preloaded, these do nothing. */
#ifndef FAKE_CLOCK_H
#define FAKE_CLOCK_H

#include <stdint.h>
#include <unistd.h>

__attribute__((weak)) void fake_clock_start(void);
__attribute__((weak)) void fake_clock_compute(uint64_t ns);
__attribute__((weak)) void fake_clock_wait(uint64_t ns);
__attribute__((weak)) void fake_clock_hand_over(uint64_t ns);

__attribute__((constructor)) static void start_clock(void) {
    if (fake_clock_start)
        fake_clock_start();
}

static inline void compute(uint64_t ns) {
    if (fake_clock_compute)
        fake_clock_compute(ns);
}

/* It really gives up the core, as the kernel's count of that is read. */
static inline void wait_for(uint64_t ns) {
    usleep(1);
    if (fake_clock_wait)
        fake_clock_wait(ns);
}

static inline void hand_over(uint64_t ns) {
    if (fake_clock_hand_over)
        fake_clock_hand_over(ns);
}

#endif
