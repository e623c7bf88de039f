/* The names by which the methods tell the reports what they measured. They stand in saved results,
 * so none may change. A figure has a `name`, and says what it is `about`. */
#ifndef FRAMECHECK_FIGURES_H
#define FRAMECHECK_FIGURES_H

/* The three calls whose safety is observed. A figure with one of these names is about a function,
 * a system call or a piece of state that the call used unsafely. */
#define FC_FIRST_IN_PROCESS "first call in the process"
#define FC_FIRST_IN_THREAD "first call in a thread"
#define FC_WARM "warm call"
/* A figure with one of these names is about one of those three calls. */
#define FC_OBSERVED "captures observed"
#define FC_PEAK_STACK "peak stack"

/* A figure with one of these names is about a way to capture, such as FC_REENTERED, or about what
 * a sampled thread was doing. */
#define FC_CAPTURES "captures"
#define FC_RIGHT "right"
#define FC_EXCUSED "excused by a trait"
#define FC_WRONG_AT "wrong at" /* There is one for each instruction, which is its `where`. */
#define FC_PAUSE_MEDIAN "median pause"
#define FC_PAUSE_P99 "p99 pause"

/* The method that has a column in the table of signal safety, and what its figures are about. */
#define FC_METHOD_REENTRY "reentry"
#define FC_REENTERED "re-entered"

/* These count a runtime's hot stacks. The second is about the reason. */
#define FC_HOT_COMPILED "hot stacks with compiled code"
#define FC_HOT_INTERPRETED "hot stacks with no compiled code"

#endif
