/* libbacktrace, which comes with gcc.
 *
 *     LDLIBS=-lbacktrace framecheck check libbacktrace.c --frames plain */
#include <backtrace.h>
#include <framecheck.h>

const char framecheck_traits[] = "needs-unwind-tables call-site-addresses";

static struct backtrace_state *state;

typedef struct {
    void **out;
    size_t room, written;
} window;

static void ignore_error(void *data, const char *message, int number) {
    (void)data, (void)message, (void)number;
}

static int add_address(void *data, uintptr_t address) {
    window *wanted = data;
    wanted->out[wanted->written++] = (void *)address;
    return wanted->written == wanted->room;
}

void framecheck_setup(void) {
    state = backtrace_create_state(NULL, 1, ignore_error, NULL);
}

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    window wanted = {.out = out, .room = count};
    if (count > 0)
        backtrace_simple(state, (int)skip + 1, add_address, ignore_error, &wanted);
    return wanted.written;
}
