#include "supervisor/gate/instructions.h"
#include "platform/linux/process.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/text.h"
#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* One side's work. The two sides run at once, as a count does not depend on the machine's load. */
typedef struct {
    const comparison_list *comparisons;
    size_t side;
    subject counted;
    const char *dump_stem;
    size_t dumps;
    double *counts;
    const char **obstacles;
} counter;

static worker_options under_callgrind(const counter *self) {
    /* The first flag keeps VALGRIND_OPTS and every .valgrindrc from changing what is counted.
     * Valgrind runs one thread at a time, and without the second a spinning one starves the rest.
     */
    worker_options options = {
        .wrapper =
            text_split("valgrind --command-line-only=yes --fair-sched=try --tool=callgrind "
                       "--quiet --vgdb=no --dump-line=no --dump-before=" TIMING_INSTRUCTION_MARK,
                       " ")};
    /* In this name Valgrind gives % a meaning. */
    text name = {0};
    for (const char *at = self->dump_stem; *at; at++)
        text_add(&name, *at == '%' ? "%%%c" : "%c", *at);
    KEEP_PUSH(options.wrapper, keep_format("--callgrind-out-file=%s", text_keep(&name)));
    return options;
}

/* Reads the total in the next numbered dump, and removes that. NAN if there is none. */
static double take_dump(counter *self) {
    static const char key[] = "\ntotals: ";
    char *path = heap_format("%s.%zu", self->dump_stem, ++self->dumps);
    fc_problem problem;
    text dump = {0}; /* It holds file names, which need not be UTF-8. */
    const char *line =
        file_read_bytes(path, 1 << 28, &dump, &problem) ? strstr(text_string(&dump), key) : NULL;
    double total = line ? strtod(line + strlen(key), NULL) : NAN;
    unlink(path);
    free(dump.items);
    free(path);
    return total;
}

static double count_loop(counter *self, timing_session *timer, size_t times, bool control) {
    session_measure(timer, "marked", times, control);
    take_dump(self);
    return take_dump(self);
}

/* Whatever a loop costs besides its captures cancels between two loops of different length. The
 * shorter holds one capture, so that a cost which falls on few captures does not cancel too. */
static double count_one(counter *self, timing_session *timer, size_t times, bool control) {
    count_loop(self, timer, times, control);
    double shorter = count_loop(self, timer, 1, control);
    return (count_loop(self, timer, 1 + times, control) - shorter) / (double)times;
}

/* As many as Valgrind gets through quickly. A power of two divides a count exactly. */
static size_t captures_to_count(size_t depth) {
    enum { MOST_FRAMES = 8192, MOST_CAPTURES = 512 };
    size_t times = MOST_CAPTURES;
    while (times > 1 && times * depth > MOST_FRAMES)
        times /= 2;
    return times;
}

static const char *count_comparison(counter *self, timing_session *timer, const comparison *one,
                                    double *count) {
    size_t times = captures_to_count(one->head.place.depth);
    fc_fault fault = (fc_fault)wire_get_size(session_measure(timer, "ask", 1, false), "fault");
    double with_loop = count_one(self, timer, times, false),
           loop = count_one(self, timer, times, true);
    *count = with_loop - loop;
    session_measure(timer, "leave", 0, true);
    if (timer->error.what)
        return timer->error.what;
    if (fault != one->sides[self->side].preflight.fault)
        return "its answer there is not the one that it gives without Valgrind";
    if (isnan(*count))
        return "Callgrind wrote no counts; was framecheck-worker stripped?";
    return with_loop > 0 && loop > 0 ? NULL : "Callgrind counted no instruction in a capture";
}

/* One worker serves case after case, as Valgrind takes long to start. */
static void count_comparisons(counter *self) {
    worker_options options = under_callgrind(self);
    timing_session timer = {0};
    for (size_t i = 0; i < self->comparisons->count && !interrupt_seen(); i++) {
        const comparison *one = &self->comparisons->items[i];
        if (!comparison_can_be_measured(one))
            continue;
        json_t *request = timing_request("timing", &one->head.place.call, 0);
        if (timer.process) {
            session_send(&timer, request);
        } else {
            self->dumps = 0;
            timer = session_begin(&self->counted, &options, request);
        }
        self->obstacles[i] = count_comparison(self, &timer, one, &self->counts[i]);
        if (self->obstacles[i])
            session_end(&timer);
    }
    session_end(&timer);
}

/* Valgrind gives up on debugging information newer than itself, and needs none to count. The copy
 * still has to find the libraries that lay beside the original. */
static bool use_stripped_copy(counter *self) {
    subject *which = &self->counted;
    const char *copy =
        path_scratch(keep_format("stripped-%s.so", comparison_side_name(self->side)));
    const char *words[] = {"objcopy", "--strip-debug", which->path, copy};
    process_result result;
    fc_problem problem;
    bool made = process_run(&(process_plan){.arguments = {words, FC_COUNT(words), 0}}, 60, &result,
                            &problem) &&
                result.status == 0;
    free(result.output.items);
    if (!made)
        return false;
    const char *inherited = getenv("LD_LIBRARY_PATH");
    fc_strings environment = {0};
    KEEP_PUSH(environment, keep_format("LD_LIBRARY_PATH=%s%s%s", path_beside(which->path, "."),
                                       inherited ? ":" : "", inherited ? inherited : ""));
    FC_EACH (setting, which->environment)
        KEEP_PUSH(environment, *setting);
    which->environment = environment;
    which->path = copy;
    return true;
}

static void *count_side(void *work) {
    counter *self = work;
    count_comparisons(self);
    bool all_failed = true;
    for (size_t i = 0; i < self->comparisons->count; i++)
        if (comparison_can_be_measured(&self->comparisons->items[i]) && !self->obstacles[i])
            all_failed = false;
    if (all_failed && !interrupt_seen() && use_stripped_copy(self))
        count_comparisons(self);
    return NULL;
}

static counter counter_for(const comparison_list *comparisons, size_t side) {
    return (counter){.comparisons = comparisons,
                     .side = side,
                     .counted = *comparisons->items[0].sides[side].subject,
                     .dump_stem =
                         path_scratch(keep_format("callgrind-%s", comparison_side_name(side))),
                     .counts = keep_zeroed(comparisons->count, sizeof(double)),
                     .obstacles = keep_zeroed(comparisons->count, sizeof(const char *))};
}

static void record_counts(comparison *one, size_t index, const counter sides[COMPARISON_SIDES]) {
    for (size_t side = 0; side < COMPARISON_SIDES; side++)
        if (sides[side].obstacles[index])
            one->obstacle = keep_format("%s could not be counted under Valgrind: %s",
                                        comparison_side_name(side), sides[side].obstacles[index]);
    comparison_set_counts(one, sides[0].counts[index], sides[1].counts[index]);
}

void instructions_measure(const comparison_list *comparisons) {
    if (comparisons->count == 0)
        return;
    counter sides[] = {counter_for(comparisons, 0), counter_for(comparisons, 1)};
    pthread_t helper;
    bool helped = pthread_create(&helper, NULL, count_side, &sides[0]) == 0;
    count_side(&sides[1]);
    if (helped)
        pthread_join(helper, NULL);
    else
        count_side(&sides[0]);
    for (size_t i = 0; i < comparisons->count && !interrupt_seen(); i++)
        if (comparison_can_be_measured(&comparisons->items[i]))
            record_counts(&comparisons->items[i], i, sides);
}
