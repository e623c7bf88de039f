#include "families/interpreter/landmarks.h"
#include "support/memory.h"
#include <string.h>

typedef struct {
    const char *file;
    const landmark *outermost;
    size_t left;
} landmark_walk;

static const landmark *upcoming(const landmark_walk *walk) {
    return walk->left ? &walk->outermost[walk->left - 1] : NULL;
}

/* One entry may stand for several: some versions give a comprehension or a rescue no frame. */
static bool pass_anonymous_at(landmark_walk *walk, uint64_t line) {
    size_t before = walk->left;
    while (walk->left && !*upcoming(walk)->name && upcoming(walk)->line == line)
        walk->left--;
    return walk->left < before;
}

/* Expects the landmarks up to the next named one, which is at `seen_line` if its own varies. */
static void expect_through_name(landmark_walk *walk, uint64_t seen_line, entry_list *expected) {
    for (bool named = false; !named && walk->left; walk->left--) {
        const landmark *next = upcoming(walk);
        named = *next->name;
        PUSH(*expected, entry_make(walk->file, next->line ? next->line : (uint32_t)seen_line,
                                   named ? next->name : "(any label)"));
    }
}

bool landmarks_compare(const language *spoken, const landmark_list *landmarks,
                       const entry_list *whole, entry_list *expected, entry_list *actual) {
    landmark_walk walk = {spoken->program, landmarks->items, landmarks->count};
    expected->count = actual->count = 0;
    FC_EACH (entry, *whole) {
        fc_place place = entry_describe(*entry);
        if (!same_string(place.file, spoken->program))
            continue;
        bool stands_for_anonymous = pass_anonymous_at(&walk, place.line);
        const char *name = generated_name(place.name);
        if (name) {
            PUSH(*actual, entry_make(place.file, (uint32_t)place.line, name));
            expect_through_name(&walk, place.line, expected);
        } else if (stands_for_anonymous) {
            PUSH(*actual, *entry);
            PUSH(*expected, *entry);
        }
    }
    bool cut_off = spoken->depth_limit && whole->count >= spoken->depth_limit;
    while (walk.left && !cut_off)
        expect_through_name(&walk, 0, expected);
    return expected->count == actual->count &&
           (!actual->count ||
            memcmp(expected->items, actual->items, actual->count * sizeof *actual->items) == 0);
}
