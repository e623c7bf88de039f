#include "stacks/language/landmarks.h"
#include "support/heap.h"

void landmarks_as_truth(entry_table *table, const landmark_list *landmarks, fc_truth_list *truth) {
    const fc_truth_entry gap = {.gap = FC_ANY_GAP};
    truth->count = 0;
    PUSH(*truth, gap);
    for (size_t i = landmarks->count; i--;) {
        const landmark *next = &landmarks->items[i];
        uint64_t word =
            entry_make(table, table->program, next->line, *next->name ? next->name : "(any label)");
        PUSH(*truth, (fc_truth_entry){word, .flags = *next->name ? 0 : FC_ANONYMOUS});
        PUSH(*truth, gap);
    }
}

/* Null unless the entry is that of a generated function. */
static const char *function_of(const entry_table *table, uint64_t word) {
    fc_place place = entry_describe(table, word);
    return text_equal(place.file, table->program) ? chain_generated_name(place.name) : NULL;
}

bool landmarks_is_foreign(const entry_table *table, uint64_t word) {
    return !function_of(table, word);
}

bool landmarks_stands_for(const entry_table *table, uint64_t word, const fc_truth_entry *known) {
    fc_place place = entry_describe(table, word), wanted = entry_describe(table, known->word);
    if (known->flags & FC_ANONYMOUS)
        return place.line == wanted.line && text_equal(place.file, table->program);
    return text_equal(function_of(table, word), wanted.name);
}

/* Labels vary between versions, and so does the line of a landmark that has none. */
uint64_t landmarks_complete(const entry_table *table, uint64_t word, const fc_truth_entry *known) {
    uint32_t line = (uint32_t)entry_describe(table, known->word).line;
    if (known->flags & FC_ANONYMOUS)
        return function_of(table, word) ? known->word : word;
    return line ? entry_at_line(word, line) : word;
}
