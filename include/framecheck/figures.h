/* The names of the figures that the native family measures and the reports lay out. */
#ifndef FRAMECHECK_FIGURES_H
#define FRAMECHECK_FIGURES_H

/* About a function, a system call or a piece of state that such a capture used unsafely. */
#define FC_FIRST_IN_PROCESS "first call in the process"
#define FC_FIRST_IN_THREAD "first call in a thread"
#define FC_WARM "warm call"
/* About one of those three. */
#define FC_OBSERVED "captures observed"
#define FC_PEAK_STACK "peak stack"

/* About a way to capture, such as FC_REENTERED, or about what a sampled thread was doing. */
#define FC_CAPTURES "captures"
#define FC_RIGHT "right"
#define FC_EXCUSED "excused by a trait"
#define FC_WRONG_AT "wrong at" /* One for each instruction, which is its place. */
#define FC_PAUSE_MEDIAN "median pause"
#define FC_PAUSE_P99 "p99 pause"

#define FC_REENTERED "re-entered"

#endif
