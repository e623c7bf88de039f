/* A symboliser over libbacktrace, with the faults that $FAULTS names. With none it is sound. */
#include <backtrace.h>
#include <framecheck.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FRAMES = 256, SLOTS = 7 };

typedef struct {
    fc_source frames[MOST_FRAMES];
    size_t count;
} answer;

static struct backtrace_state *state;

static bool has(const char *fault) {
    const char *planted = getenv("FAULTS");
    return planted && strstr(planted, fault);
}

static void ignore_error(void *data, const char *message, int number) {
    (void)data, (void)message, (void)number;
}

static int take_frame(void *data, uintptr_t address, const char *file, int line, const char *name) {
    answer *to = data;
    (void)address;
    to->frames[to->count++] = (fc_source){name, file, (uint32_t)line};
    return to->count == MOST_FRAMES;
}

static answer look_up(uintptr_t address) {
    answer found = {0};
    backtrace_pcinfo(state, address, take_frame, ignore_error, &found);
    return found;
}

/* The key of a slot is never compared. */
static answer look_up_stale(uintptr_t address) {
    static answer slots[SLOTS];
    answer *slot = &slots[address % 4096 % SLOTS];
    if (!slot->count)
        *slot = look_up(address);
    return *slot;
}

static void spoil(answer *it, uintptr_t address) {
    fc_source *inner = it->frames;
    if (has("lose") && it->count > 2)
        memmove(inner + 1, inner + 2, (--it->count - 1) * sizeof *inner);
    if (has("cap") && it->count > 32)
        it->count = 32;
    fc_source *outer = inner + it->count - 1;
    if (has("swap") && it->count > 2) {
        fc_source first = inner[0];
        inner[0] = inner[1];
        inner[1] = first;
    }
    if (has("call-line") && it->count > 1)
        outer->line++;
    if (has("first-line") && it->count > 1)
        inner->line = 1;
    if (has("misname") && it->count > 1)
        inner->function = "misnamed";
    if (has("every-line"))
        outer->line += 1000;
    if (has("bare-main") && outer->function && strcmp(outer->function, "main") == 0)
        outer->line = 0;
    if (has("short-line"))
        inner->line = (uint16_t)inner->line;
    if (has("ascii") && inner->file && strstr(inner->file, "папка"))
        inner->file = "unknown.h";
    /* A return address after a function's last call lies in the next function. */
    if (has("neighbour")) {
        answer next = look_up(address + 1);
        outer->function = next.count ? next.frames[next.count - 1].function : NULL;
    }
    bool is_macro = outer->function && strstr(outer->function, "macro");
    if (has("crash") && is_macro)
        abort();
    if (has("leave") && is_macro)
        exit(0);
    while (has("hang") && is_macro)
        pause();
}

void framecheck_setup(void) {
    state = backtrace_create_state(NULL, 0, ignore_error, NULL);
    if (has("slow-start"))
        usleep(400000);
    const size_t bytes = 64 << 20;
    static char *volatile ballast;
    if (has("ballast") && (ballast = malloc(bytes)))
        memset(ballast, 1, bytes);
}

size_t framecheck_symbolize(const void *return_address, fc_source *out, size_t room) {
    uintptr_t address = (uintptr_t)return_address - !has("no-step");
    answer found = has("stale") ? look_up_stale(address) : look_up(address);
    if (found.count)
        spoil(&found, address);
    size_t count = found.count < room ? found.count : room;
    memcpy(out, found.frames, count * sizeof *out);
    if (has("overrun"))
        out[room] = out[0];
    return count;
}
