#include "supervisor/collect/program/watch.h"
#include "platform/linux/descendants.h"
#include "support/clock.h"
#include "support/interrupt.h"
#include "support/keep.h"
#include "support/progress.h"
#include "support/text.h"
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MS = 4, MOST_HANGS = 100 };

/* In seconds. A subject may read whole files in a first call, but one that has hung before gets
 * less time. The last is for processes to end by themselves. */
static const double first_hang = 3, later_hang = 0.25, deaf_after = 3, grace = 2;

/* Time spent waiting for a core is not counted, so a busy machine makes nothing look stuck. */
typedef struct {
    uint32_t beat;
    double cpu_seconds, spent;
} call_meter;

typedef struct {
    program_log *log;
    pid_t program;
    bool has_ended;
    watch_outcome outcome;
    call_meter meters[LOG_SLOTS];
    size_t hangs;
} watcher;

static void add_gap(watcher *self, const char *gap) {
    text_list_add_once(&self->outcome.gaps, gap);
}

static void send_break(const logged_call *call) {
    siginfo_t info = {.si_signo = SIGTRAP, .si_code = SI_QUEUE};
    info.si_value.sival_int = LOG_CALL_IS_ENDED;
    syscall(SYS_rt_tgsigqueueinfo, call->process, call->thread, SIGTRAP, &info);
}

/* The agent could not say so itself, so this is its record. */
static void note_fatal(watcher *self, logged_call *call, fc_fault fault) {
    logged_place place = call->place;
    *call = (logged_call){0};
    add_gap(self, fault == FC_HANG
                      ? "a process was killed, as the subject hung in it with all signals blocked"
                      : "a process ended while the subject was being asked in it");
    int fate = self->has_ended && WIFSIGNALED(self->outcome.ending.status)
                   ? WTERMSIG(self->outcome.ending.status)
                   : 0;
    if (fault == FC_HANG || fate == SIGSEGV || fate == SIGBUS || fate == SIGILL || fate == SIGABRT)
        program_log_add(self->log, &(logged_record){.times = 1,
                                                    .state = RECORD_STANDS,
                                                    .fault = (uint8_t)fault,
                                                    .site = place,
                                                    .stuck = place,
                                                    .function = place.offset,
                                                    .signal_number = fate});
}

static void break_off(watcher *self, logged_call *call, call_meter *meter) {
    /* The numbers mean another process if the program has a namespace of its own. */
    if (!descendants_include(call->process))
        return;
    if (meter->beat == LOG_CALL_IS_ENDED && meter->spent > deaf_after) {
        kill(call->process, SIGKILL);
        note_fatal(self, call, FC_HANG);
    } else if (meter->beat == LOG_CALL_IS_ENDED) {
        send_break(call);
    } else if (__atomic_compare_exchange_n(&call->beat, &meter->beat, LOG_CALL_IS_ENDED, false,
                                           __ATOMIC_ACQ_REL, __ATOMIC_RELAXED)) {
        send_break(call);
        meter->beat = 0;
        if (++self->hangs == MOST_HANGS) {
            self->log->is_over = true;
            add_gap(self,
                    keep_format("checking ended after the subject had hung %d times", MOST_HANGS));
        }
    }
}

static void watch_call(watcher *self, logged_call *call, call_meter *meter) {
    uint32_t beat = __atomic_load_n(&call->beat, __ATOMIC_ACQUIRE);
    if (!beat || beat != meter->beat) {
        *meter = (call_meter){beat, .cpu_seconds = NAN};
        return;
    }
    thread_status status = descendants_status(call->process, call->thread);
    if (status.state == 'S')
        meter->spent += TICK_MS * 1e-3;
    else if (status.cpu_seconds > meter->cpu_seconds)
        meter->spent += status.cpu_seconds - meter->cpu_seconds;
    meter->cpu_seconds = status.cpu_seconds;
    if (beat == LOG_CALL_IS_ENDED || meter->spent > (self->hangs ? later_hang : first_hang))
        break_off(self, call, meter);
}

/* Returns whether any process of the program is left. */
static bool reap(watcher *self) {
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0)
        if (ended == self->program) {
            self->outcome.ending.status = status;
            self->has_ended = true;
        }
    return ended == 0;
}

static void signal_all(int number) {
    process_list all = descendants_all();
    FC_EACH (process, all)
        kill(*process, number);
    free(all.items);
}

static void stop_all(watcher *self) {
    self->outcome.ending.was_stopped = !self->has_ended;
    self->outcome.was_cut_short = self->log->is_over = true;
    signal_all(SIGTERM);
    for (double until = clock_wall_seconds() + grace / 2; reap(self); poll(NULL, 0, TICK_MS))
        if (clock_wall_seconds() > until)
            signal_all(SIGKILL);
}

/* They would outlive the program if it ran alone, so they are left running. */
static void let_go_of_the_rest(watcher *self) {
    fc_strings names = {0};
    process_list all = descendants_all();
    FC_EACH (process, all)
        text_list_add_once(&names, keep_string(descendants_status(*process, *process).name));
    free(all.items);
    self->log->is_over = true;
    add_gap(self, keep_format("%s outlived the program, and was not checked further",
                              text_join(&names, ", ")));
}

static size_t judged_places(const program_log *log) {
    size_t total = log->modules[GENERATED_MODULE].judged;
    for (size_t i = FIRST_FILE_MODULE; i < LOG_MODULES && log->modules[i].identity; i++)
        total += log->modules[i].judged;
    return total;
}

watch_outcome watch_program(program_log *log, pid_t program, double seconds, const char *label) {
    watcher self = {log, program, .outcome.ending.has_run = true};
    double deadline = seconds > 0 ? clock_wall_seconds() + seconds : INFINITY, ended_at = INFINITY;
    bool is_running = true;
    while ((is_running = reap(&self)) && !interrupt_seen() && clock_wall_seconds() < deadline &&
           clock_wall_seconds() < ended_at + grace) {
        ended_at = self.has_ended ? fmin(ended_at, clock_wall_seconds()) : INFINITY;
        for (size_t i = 0; i < LOG_SLOTS; i++)
            watch_call(&self, &log->calls[i], &self.meters[i]);
        progress_count(label, judged_places(log), "places checked");
        poll(NULL, 0, TICK_MS);
    }
    progress_clear();
    if (interrupt_seen() || (is_running && clock_wall_seconds() >= deadline))
        stop_all(&self);
    else if (is_running)
        let_go_of_the_rest(&self);
    for (size_t i = 0; i < LOG_SLOTS && !log->is_over; i++)
        if (log->calls[i].beat)
            note_fatal(&self, &log->calls[i], FC_CRASH);
    return self.outcome;
}
