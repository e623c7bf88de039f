#include "stacks/native/machine_stack.h"
#include "stacks/guard.h"
#include "stacks/native/addresses.h"

const fc_effort machine_stack_effort = {
    .exhaustive_stacks = 200,
    .random_stacks = 200,
    .random_depth = 40,
    .random_windows = 12,
    .deep_stacks = 4,
    .deep_windows = 6,
    .sweep = 140,
    .round_depths = 8192,
    .quick_depth = 70000,
    .deepest = 1100000,
    .every_depth = 1100,
    .depth_windows = 2,
    .long_life = (1 << 17) + (1 << 12),
    .extra_frames = 4,
    /* A plain adapter makes room for skip + count + 1 entries, perhaps on its stack. */
    .largest_number = 1 << 21,
    .slowest_case_ms = 3000,
};

static bool same_function(const entry_rules *rules, uint64_t a, uint64_t b) {
    (void)rules;
    return native_same_call(a, b);
}

static bool stands_for(const entry_rules *rules, uint64_t word, const fc_truth_entry *known) {
    return same_function(rules, word, known->word);
}

entry_rules machine_stack_rules(bool (*is_foreign)(const entry_rules *rules, uint64_t word)) {
    return (entry_rules){.same_function = same_function,
                         .unwritten = GUARD_POISON,
                         .is_foreign = is_foreign,
                         .stands_for = stands_for,
                         .walks_outward = true};
}
