#include "support/progress.h"
#include "support/clock.h"
#include "support/text.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static double next_time;
static bool drawn;

void progress_show(const char *label, size_t done, size_t total) {
    bool terminal = isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb");
    double now = clock_wall_seconds();
    pthread_mutex_lock(&lock);
    if (next_time == 0)
        next_time = now + (terminal ? 0.5 : 2);
    if (now >= next_time) {
        fprintf(stderr, terminal ? "\r\033[K%.60s: %zu of %zu" : "%s: %zu of %zu\n", label, done,
                total);
        drawn = terminal;
        next_time = now + (terminal ? 0.1 : 10);
    }
    pthread_mutex_unlock(&lock);
}

void progress_count(const char *label, size_t done, const char *unit) {
    static size_t shown;
    double now = clock_wall_seconds();
    pthread_mutex_lock(&lock);
    if (next_time == 0)
        next_time = now + 3;
    if (now >= next_time && done != shown) {
        fprintf(stderr, "framecheck: %s: %zu %s\n", label, done, unit);
        shown = done;
        next_time = now + 10;
    }
    pthread_mutex_unlock(&lock);
}

void progress_clear(void) {
    pthread_mutex_lock(&lock);
    if (drawn)
        fputs("\r\033[K", stderr);
    drawn = false;
    pthread_mutex_unlock(&lock);
}
