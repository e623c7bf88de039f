/* The yardstick for checking speed: every VM stack up to a depth and every window, with no
 * isolation, no guards and one thread. Link it with an algorithm. Prints its number of cases. */
#include <framecheck.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 16 };

static size_t list_truth(const fc_frame *frames, size_t depth, fc_entry *end) {
    size_t visible = 0;
    uint32_t line = 0;
    for (size_t i = 0; i < depth; i++) {
        line = frames[i].kind == FC_METHOD ? frames[i].line : line;
        if (frames[i].kind != FC_HIDDEN)
            *(end - ++visible) = (fc_entry){frames[i].name, line};
    }
    return visible;
}

static size_t check_stack(const fc_frame *frames, size_t depth) {
    fc_entry all[DEEPEST], out[DEEPEST];
    size_t visible = list_truth(frames, depth, all + DEEPEST), cases = 0;
    const fc_entry *truth = all + DEEPEST - visible;
    for (size_t skip = 0; skip <= depth + 1; skip++) {
        for (size_t n = 0; n <= depth + 2; n++, cases++) {
            size_t count = n > depth + 1 ? FC_ALL : n, left = visible - skip;
            ptrdiff_t wanted =
                skip > visible ? FC_PAST_END : (ptrdiff_t)(count < left ? count : left);
            if (framecheck_capture_vm(frames, depth, skip, count, out) != wanted ||
                (wanted > 0 && memcmp(out, truth + skip, (size_t)wanted * sizeof *out) != 0))
                abort();
        }
    }
    return cases;
}

int main(int count, char **arguments) {
    size_t deepest = count > 1 ? strtoul(arguments[1], NULL, 10) : 0, cases = 0;
    fc_frame frames[DEEPEST];
    for (size_t depth = 0, stacks = 1; depth <= deepest && depth <= DEEPEST; depth++, stacks *= 3) {
        for (size_t number = 0; number < stacks; number++) {
            for (size_t i = 0, rest = number; i < depth; i++, rest /= 3)
                frames[i] = (fc_frame){(uint32_t)(rest % 3), (uint32_t)i, (uint32_t)i + 1};
            cases += check_stack(frames, depth);
        }
    }
    printf("%zu\n", cases);
    return 0;
}
