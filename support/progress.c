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

/* What progress_show was last told. */
static struct {
    const char *label;
    size_t done, total, tries;
} stage;

static void draw(void) {
    bool terminal = isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb");
    double now = clock_wall_seconds();
    if (next_time == 0)
        next_time = now + (terminal ? 0.5 : 2);
    if (now < next_time)
        return;
    char tries[40] = "";
    if (stage.tries)
        snprintf(tries, sizeof tries, ", after %zu tries", stage.tries);
    fprintf(stderr, terminal ? "\r\033[K%.40s: %zu of %zu%s" : "%s: %zu of %zu%s\n", stage.label,
            stage.done, stage.total, tries);
    drawn = terminal;
    next_time = now + (terminal ? 0.1 : 10);
}

void progress_show(const char *label, size_t done, size_t total) {
    pthread_mutex_lock(&lock);
    stage.label = label;
    stage.done = done;
    stage.total = total;
    draw();
    pthread_mutex_unlock(&lock);
}

void progress_count_try(void) {
    pthread_mutex_lock(&lock);
    if (stage.label) {
        stage.tries++;
        draw();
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
    stage.label = NULL;
    stage.tries = 0;
    pthread_mutex_unlock(&lock);
}
