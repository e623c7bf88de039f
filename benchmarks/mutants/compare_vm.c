/* Compares two VM subjects on every short stack, and on long ones. */
#include "compare.h"

static fc_frame stack[DEEPEST];

static void compare_window(size_t depth, size_t skip, size_t count, bool at_end) {
    fc_frame *frames = at_fence(2, depth * sizeof *frames, at_end);
    size_t bytes = (count < depth ? count : depth) * sizeof(fc_entry);
    fc_entry *outs[2];
    ptrdiff_t lengths[2];
    memcpy(frames, stack, depth * sizeof *frames);
    for (size_t side = 0; side < 2; side++) {
        outs[side] = memset(at_fence(side, bytes, at_end), 0x5a, bytes);
        __typeof__(framecheck_capture_vm) *capture = captures[side];
        lengths[side] = capture(frames, depth, skip, count, outs[side]);
    }
    if (lengths[0] != lengths[1] ||
        (lengths[0] > 0 && memcmp(outs[0], outs[1], (size_t)lengths[0] * sizeof(fc_entry)) != 0))
        exit(1);
}

static void compare_stack(size_t depth) {
    const size_t numbers[] = {0,         1,     2,         3,          4,     depth / 2,
                              depth - 1, depth, depth + 1, 1UL << 32U, FC_ALL};
    const size_t many = sizeof numbers / sizeof *numbers;
    restart_timer();
    for (size_t i = 0; i < 2 * many * many; i++)
        compare_window(depth, numbers[i / 2 % many], numbers[i / 2 / many], i % 2);
}

static void set_frame(uint32_t at, size_t kind) {
    stack[at] = (fc_frame){(uint32_t)kind, 100000 + at, 200000 + at};
}

int main(int count, char **arguments) {
    if (count != 3)
        return 2;
    load_both(arguments + 1, "framecheck_capture_vm");
    for (size_t depth = 0, stacks = 1; depth <= 6; depth++, stacks *= 3) {
        for (size_t number = 0; number < stacks; number++) {
            for (uint32_t at = 0, rest = (uint32_t)number; at < depth; at++, rest /= 3)
                set_frame(at, rest % 3);
            compare_stack(depth);
        }
    }
    /* One method, and then a long run of each kind. */
    for (size_t kind = 0; kind < 3; kind++) {
        for (uint32_t at = 0; at < DEEPEST; at++)
            set_frame(at, at ? kind : FC_METHOD);
        compare_stack(DEEPEST);
    }
    return 0;
}
