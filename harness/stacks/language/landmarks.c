#include "stacks/language/landmarks.h"
#include "core/judge/judge.h"
#include "support/heap.h"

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

/* If an anonymous landmark further out is at this line, the named ones before it are missing. */
static void expect_up_to_anonymous(landmark_walk *walk, uint64_t line, entry_list *expected) {
    size_t left = walk->left;
    while (left && (*walk->outermost[left - 1].name || walk->outermost[left - 1].line != line))
        left--;
    while (left && walk->left > left && *upcoming(walk)->name)
        expect_through_name(walk, 0, expected);
}

static bool align(const language *spoken, const landmark_list *landmarks, const entry_list *whole,
                  bool looks_ahead, entry_list *expected, entry_list *actual) {
    landmark_walk walk = {spoken->program, landmarks->items, landmarks->count};
    expected->count = actual->count = 0;
    FC_EACH (entry, *whole) {
        fc_place place = entry_describe(*entry);
        if (!text_equal(place.file, spoken->program))
            continue;
        const char *name = generated_name(place.name);
        if (looks_ahead && !name)
            expect_up_to_anonymous(&walk, place.line, expected);
        bool stands_for_anonymous = pass_anonymous_at(&walk, place.line);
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
    return trace_equals(entries_trace(expected), entries_trace(actual));
}

bool landmarks_compare(const language *spoken, const landmark_list *landmarks,
                       const entry_list *whole, entry_list *expected, entry_list *actual) {
    /* Looking ahead can be misled by a frame that is no landmark, so it only describes a fault. */
    return align(spoken, landmarks, whole, false, expected, actual) ||
           align(spoken, landmarks, whole, true, expected, actual);
}
