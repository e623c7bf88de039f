#include "gate/instructions.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/memory.h"
#include "support/paths.h"
#include "support/process.h"
#include "support/text.h"
#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* One side's work. The two sides run at once, as a count does not depend on the machine's load. */
typedef struct {
    const match *game;
    size_t side;
    subject counted;
    const char *dump_stem;
    size_t dumps;
    double *counts;
    const char **obstacles;
} counter;

static worker_options under_callgrind(const counter *self) {
    worker_options options = {
        .wrapper = split("valgrind --tool=callgrind --quiet --vgdb=no --dump-line=no "
                         "--dump-before=" INSTRUCTION_MARK,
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
    char *dump = file_read_text(path, 1 << 28, &problem);
    const char *line = dump ? strstr(dump, key) : NULL;
    double total = line ? strtod(line + strlen(key), NULL) : NAN;
    unlink(path);
    free(dump);
    free(path);
    return total;
}

static double count_loop(counter *self, sitting *seat, size_t times, bool control) {
    sitting_step(seat, "marked", times, control);
    take_dump(self);
    return take_dump(self);
}

/* Whatever a loop costs besides its captures cancels between two loops of different length. */
static double count_one(counter *self, sitting *seat, size_t times, bool control) {
    count_loop(self, seat, times, control);
    double shorter = count_loop(self, seat, times, control);
    return (count_loop(self, seat, 2 * times, control) - shorter) / (double)times;
}

static const char *count_contest(counter *self, sitting *seat, const contest *one, double *count) {
    enum { SHALLOW = 1000, SHALLOW_TIMES = 8 };
    size_t times = one->place.depth <= SHALLOW ? SHALLOW_TIMES : 1;
    fc_fault fault = (fc_fault)get_size(sitting_step(seat, "ask", 1, false), "fault");
    *count = count_one(self, seat, times, false);
    *count -= count_one(self, seat, times, true);
    sitting_step(seat, "leave", 0, true);
    if (seat->mishap.what)
        return seat->mishap.what;
    if (fault != one->surveys[self->side].fault)
        return "its answer there is not the one that it gives without Valgrind";
    return isnan(*count) ? "Callgrind wrote no counts; was framecheck-worker stripped?" : NULL;
}

/* One worker serves case after case, as Valgrind takes long to start. */
static void count_contests(counter *self) {
    worker_options options = under_callgrind(self);
    sitting seat = {0};
    for (size_t i = 0; i < self->game->contests.count && !interrupted(); i++) {
        const contest *one = &self->game->contests.items[i];
        if (!contest_can_be_measured(one))
            continue;
        json_t *request = timing_request("timing", &one->place.call, 0);
        if (seat.process) {
            sitting_send(&seat, request);
        } else {
            self->dumps = 0;
            seat = sitting_begin(&self->counted, &options, request);
        }
        self->obstacles[i] = count_contest(self, &seat, one, &self->counts[i]);
        if (self->obstacles[i])
            sitting_end(&seat);
    }
    sitting_end(&seat);
}

/* Valgrind gives up on debugging information newer than itself, and needs none to count. The copy
 * still has to find the libraries that lay beside the original. */
static bool use_stripped_copy(counter *self) {
    subject *which = &self->counted;
    const char *copy = scratch_path(keep_format("stripped-%s.so", side_name(self->side)));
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
    count_contests(self);
    bool all_failed = true;
    for (size_t i = 0; i < self->game->contests.count; i++)
        if (contest_can_be_measured(&self->game->contests.items[i]) && !self->obstacles[i])
            all_failed = false;
    if (all_failed && !interrupted() && use_stripped_copy(self))
        count_contests(self);
    return NULL;
}

static counter counter_for(const match *game, size_t side) {
    return (counter){.game = game,
                     .side = side,
                     .counted = *game->subjects[side],
                     .dump_stem = scratch_path(keep_format("callgrind-%s", side_name(side))),
                     .counts = keep_zeroed(game->contests.count, sizeof(double)),
                     .obstacles = keep_zeroed(game->contests.count, sizeof(const char *))};
}

static void record(contest *one, size_t index, const counter sides[SIDES]) {
    for (size_t side = 0; side < SIDES; side++) {
        one->costs[side] = sides[side].counts[index];
        if (sides[side].obstacles[index])
            one->obstacle = keep_format("%s could not be counted under Valgrind: %s",
                                        side_name(side), sides[side].obstacles[index]);
    }
    /* A capture can be as short as the empty subject. */
    double ratio = fmax(one->costs[HEAD], 1) / fmax(one->costs[BASE], 1);
    one->quiet_cost = one->costs[BASE];
    one->ratio = (estimate){ratio, ratio, ratio};
}

void instructions_measure(match *game) {
    counter sides[SIDES] = {counter_for(game, BASE), counter_for(game, HEAD)};
    pthread_t helper;
    bool helped = pthread_create(&helper, NULL, count_side, &sides[BASE]) == 0;
    count_side(&sides[HEAD]);
    if (helped)
        pthread_join(helper, NULL);
    else
        count_side(&sides[BASE]);
    for (size_t i = 0; i < game->contests.count && !interrupted(); i++)
        if (contest_can_be_measured(&game->contests.items[i]))
            record(&game->contests.items[i], i, sides);
}
