/* A symboliser over libbacktrace, with the fault that $FAULT names. With none it is sound. */
#include "framecheck.h"
#include <backtrace.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    fc_source *out;
    size_t skip, room, written;
} window;

const char framecheck_version[] = "stored 1.0";
static struct backtrace_state *state;

static int has(const char *fault) {
    return getenv("FAULT") && strcmp(getenv("FAULT"), fault) == 0;
}

static void ignore(void *data, const char *message, int number) {
    (void)data, (void)message, (void)number;
}

static int take(void *data, uintptr_t address, const char *file, int line, const char *name) {
    window *into = data;
    if (into->written == into->room || address == UINTPTR_MAX)
        return 1;
    if (has("main-has-no-line") && name && strcmp(name, "main") == 0)
        line = 0;
    if (into->skip)
        into->skip--;
    else
        into->out[into->written++] = (fc_source){name, file, (uint32_t)line};
    return 0;
}

void framecheck_setup(void) {
    state = backtrace_create_state(NULL, 0, ignore, NULL);
}

size_t framecheck_symbolize(const void *return_address, fc_source *out, size_t room) {
    window into = {out, 0, room, 0};
    backtrace_pcinfo(state, (uintptr_t)return_address - 1, take, ignore, &into);
    if (has("loses-inlined") && into.written > 1) {
        out[0] = out[into.written - 1];
        return 1;
    }
    if (has("renames-inlined") && into.written > 1)
        out[0].function = "another";
    return into.written;
}

size_t framecheck_capture_source(fc_source *out, size_t skip, size_t count) {
    window into = {out, skip, count, 0};
    backtrace_full(state, 1, take, ignore, &into);
    return into.written;
}
