/* Measuring what subjects cost: latency by depth and window, memory, and how both grow. */
#ifndef FRAMECHECK_TIMING_BENCH_H
#define FRAMECHECK_TIMING_BENCH_H

#include "supervisor/timing/series.h"

typedef struct {
    uint64_t seed;
    /* For `run`: fewer processes, one depth for a native subject, no tail and no whole process. */
    bool brief;
    bool without_growth; /* For a caller that measures growth itself. */
    timing_pins pins;
    size_t threads; /* Also time 2, 4 and so on up to this many threads at once. */
} bench_settings;

/* Adds timings and growths for each prepared subject that is available. Pins that fit no subject,
 * or not one that was named, end the program. */
void bench_subjects(const subject_list *subjects, const bench_settings *settings,
                    fc_results *results);

#endif
