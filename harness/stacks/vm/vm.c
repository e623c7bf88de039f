/* The VM family: an array of control frames, which the subject sees through a read-only mapping. */
#include "core/judge/judge.h"
#include "core/shapes/shapes.h"
#include "fixtures/vm/stack.h"
#include "framecheck/family.h"
#include "platform/linux/pages.h"
#include "stacks/guard.h"
#include "support/clock.h"
#include "support/heap.h"
#include "worker/crash.h"
#include "worker/serve.h"
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef __typeof__(framecheck_capture_vm) capture_function;

enum {
    DECOYS = 4, /* Frames before the stack, so that reading them gives a wrong answer. */
    AREA_FRAMES = (SHAPE_MOST_FRAMES / PAGES_GRAIN + 1) * PAGES_GRAIN,
    ORDINARY_STACK_BYTES = 8 << 20
};

static capture_function *capture;
/* Each thread has a stack of its own, at the end of an area that is mapped twice. */
static _Thread_local fc_frame *writable_end;
static _Thread_local const fc_frame *read_only_end, *frames;
static _Thread_local size_t depth;
static _Thread_local fc_trace whole;

static void map_area(void) {
    size_t bytes = AREA_FRAMES * sizeof(fc_frame);
    int file = pages_create_file(bytes);
    fc_frame *read_only = pages_map_file(pages_fenced(bytes, bytes), bytes, PROT_READ, file);
    fc_frame *writable = pages_map_file(NULL, bytes, PROT_READ | PROT_WRITE, file);
    close(file);
    read_only_end = read_only + AREA_FRAMES;
    writable_end = writable + AREA_FRAMES;
    crash_protects_stack(read_only, bytes + PAGES_GRAIN);
}

static bool open_vm(const fc_target *target, fc_opened *opened, fc_problem *problem) {
    (void)problem;
    opened->vocabulary = vm_vocabulary;
    if (target->library)
        capture = (capture_function *)dlsym(target->library, "framecheck_capture_vm");
    worker_shorten_stack(ORDINARY_STACK_BYTES);
    return true;
}

static void build(const fc_shape *shape) {
    static _Thread_local FC_LIST(uint64_t) truth;
    if (!writable_end)
        map_area();
    depth = shape->count;
    frames = read_only_end - depth;
    fc_frame *writable = writable_end - depth;
    for (int i = 1; i <= DECOYS; i++)
        writable[-i] = (fc_frame){FC_METHOD, UINT32_MAX - 1, 888888888};
    vm_build(shape, writable);
    RESERVE(truth, depth);
    size_t visible = vm_truth(writable, depth, (fc_entry *)truth.items);
    whole = (fc_trace){(ptrdiff_t)visible, truth.items + depth - visible};
}

/* Sets the fault that no comparison would show, and keeps the answer within its buffer. */
static void note_misuse(fc_outcome *outcome, size_t room) {
    static char detail[128];
    ptrdiff_t returned = outcome->actual.count;
    outcome->detail = detail;
    outcome->fault = FC_OVERRUN;
    if (!guard_intact()) {
        snprintf(detail, sizeof detail, "It wrote outside a buffer with room for %zu.", room);
    } else if (returned > 0) {
        snprintf(detail, sizeof detail, "It returned %td, but had room for %zu.", returned, room);
    } else {
        snprintf(detail, sizeof detail, "It returned %td; only FC_PAST_END is negative.", returned);
        outcome->fault = FC_WRONG_END;
    }
    if (returned != FC_PAST_END)
        outcome->actual.count = returned < 0 ? 0 : (ptrdiff_t)fc_min((size_t)returned, room);
}

static void ask(const fc_order *order, fc_driver *driver) {
    fc_outcome outcome = {.whole = whole};
    for (size_t i = 0; i < order->query_count; i++) {
        size_t skip = order->queries[i].skip, count = order->queries[i].count;
        size_t room = fc_min(count, depth);
        uint64_t *out = guard_prepare(room);
        fc_enter_subject(driver->activity, i);
        ptrdiff_t returned = capture(frames, depth, skip, count, (fc_entry *)out);
        fc_leave_subject(driver->activity);
        outcome.index = i;
        outcome.expected = trace_window(whole, skip, count);
        outcome.actual = (fc_trace){returned, out};
        outcome.fault = FC_NO_FAULT;
        outcome.detail = NULL;
        if (!guard_intact() || returned < FC_PAST_END || returned > (ptrdiff_t)room)
            note_misuse(&outcome, room);
        driver->answered(driver, &outcome);
    }
}

static ptrdiff_t capture_nothing(const fc_frame *stack, size_t stack_depth, size_t skip,
                                 size_t count, fc_entry *out) {
    (void)stack, (void)stack_depth, (void)skip, (void)count, (void)out;
    return 0;
}

static void repeat(const fc_order *order, fc_driver *driver) {
    capture_function *volatile timed = order->control ? capture_nothing : capture;
    size_t skip = order->queries[0].skip, count = order->queries[0].count;
    static _Thread_local FC_LIST(fc_entry) buffer;
    if (!buffer.items || buffer.capacity < fc_min(count, depth))
        memset(RESERVE(buffer, fc_min(count, depth)), 1, fc_min(count, depth) * sizeof(fc_entry));
    fc_entry *out = buffer.items;
    fc_enter_subject(driver->activity, 0);
    uint64_t start = clock_wall_nanoseconds();
    for (uint64_t left = order->times; left > 0; left--)
        timed(frames, depth, skip, count, out);
    uint64_t end = clock_wall_nanoseconds();
    fc_leave_subject(driver->activity);
    driver->timed(driver, (fc_cost){.ns = (double)(end - start), .objects = NAN});
}

static bool run_vm(const fc_shape *shape, fc_driver *driver, fc_problem *problem) {
    (void)problem;
    build(shape);
    /* The subject starts at one depth whichever request this is, so a stack overflow repeats. */
    char padding[(uintptr_t)__builtin_frame_address(0) % PAGES_GRAIN + 1];
    __asm__ volatile("" : : "r"(padding));
    for (fc_order order; driver->next(driver, &order);)
        (order.action == FC_ASK ? ask : repeat)(&order, driver);
    return true;
}

/* Frames are named by kind and position: m0, c1, h2. */
static fc_place describe(uint64_t word) {
    static char name[16];
    fc_entry entry = vm_entry_of(word);
    if (word == GUARD_POISON)
        return (fc_place){.name = "(never written)"};
    snprintf(name, sizeof name, "%c%u", entry.name < depth ? "mch"[frames[entry.name].kind] : '?',
             entry.name);
    return (fc_place){.name = name, .line = entry.line};
}

const fc_family vm_family = {.name = "vm",
                             .plugin_symbol = "framecheck_capture_vm",
                             .open = open_vm,
                             .run = run_vm,
                             .same_function = vm_same_function,
                             .describe = describe};
