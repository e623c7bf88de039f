#include "stacks/language/landmarks.h"
#include "stacks/language/entries.h"
#include "support/heap.h"

void landmarks_as_truth(const char *file, const landmark_list *landmarks, fc_truth_list *truth) {
    const fc_truth_entry gap = {.gap = FC_ANY_GAP};
    truth->count = 0;
    PUSH(*truth, gap);
    for (size_t i = landmarks->count; i--;) {
        const landmark *next = &landmarks->items[i];
        uint64_t word = entry_make(file, next->line, *next->name ? next->name : "(any label)");
        PUSH(*truth, (fc_truth_entry){word, .flags = *next->name ? 0 : FC_ANONYMOUS});
        PUSH(*truth, gap);
    }
}

/* Null unless the entry is that of a generated function. */
static const char *function_of(const char *file, uint64_t word) {
    fc_place place = entry_describe(word);
    return text_equal(place.file, file) ? generated_name(place.name) : NULL;
}

bool landmarks_is_foreign(const char *file, uint64_t word) {
    return !function_of(file, word);
}

bool landmarks_stands_for(const char *file, uint64_t word, const fc_truth_entry *known) {
    fc_place place = entry_describe(word), wanted = entry_describe(known->word);
    if (known->flags & FC_ANONYMOUS)
        return place.line == wanted.line && text_equal(place.file, file);
    return text_equal(function_of(file, word), wanted.name);
}

/* Labels vary between versions, and so does the line of a landmark that has none. */
uint64_t landmarks_complete(const char *file, uint64_t word, const fc_truth_entry *known) {
    uint32_t line = (uint32_t)entry_describe(known->word).line;
    if (known->flags & FC_ANONYMOUS)
        return function_of(file, word) ? known->word : word;
    return line ? entry_at_line(word, line) : word;
}
