#include "core/shapes/choices.h"
#include "core/shapes/shapes.h"
#include "support/keep.h"
#include "support/problem.h"
#include "support/suggestion.h"
#include "support/text.h"
#include <strings.h>

uint64_t choices_of(const fc_vocabulary *vocabulary, const fc_shape *shape) {
    uint64_t set = 0;
    FC_EACH (link, *shape) {
        size_t kind =
            choices_has_link(vocabulary, *link) ? link->kind : vocabulary->kinds[link->kind].needs;
        set |= kind ? choices_bit(vocabulary, kind) : 0;
    }
    return set;
}

static uint64_t group_of(const fc_vocabulary *vocabulary, size_t member) {
    uint64_t set = 0;
    CHOICES_EACH (kind, vocabulary)
        if (vocabulary->kinds[kind].choice.group == vocabulary->kinds[member].choice.group)
            set |= choices_bit(vocabulary, kind);
    return set;
}

bool choices_is_crossed(const fc_vocabulary *vocabulary, size_t choice) {
    CHOICES_EACH (kind, vocabulary)
        if (vocabulary->kinds[kind].choice.is_crossed &&
            group_of(vocabulary, kind) & choices_bit(vocabulary, choice))
            return true;
    return false;
}

uint64_t choices_with_defaults(const fc_vocabulary *vocabulary, uint64_t set) {
    CHOICES_EACH (kind, vocabulary)
        if (vocabulary->kinds[kind].choice.is_default && !(set & group_of(vocabulary, kind)))
            set |= choices_bit(vocabulary, kind);
    return set;
}

static uint64_t with_likenesses(const fc_vocabulary *vocabulary, uint64_t set) {
    uint64_t all = set;
    CHOICES_EACH (kind, vocabulary)
        for (size_t like = kind; like && set & choices_bit(vocabulary, kind);
             like = vocabulary->kinds[like].like[0])
            all |= choices_bit(vocabulary, like);
    return all;
}

uint64_t choices_conflict(const fc_vocabulary *vocabulary, uint64_t set) {
    set = choices_with_defaults(vocabulary, set);
    uint64_t alike = with_likenesses(vocabulary, set);
    CHOICES_EACH (kind, vocabulary) {
        uint64_t own = choices_bit(vocabulary, kind);
        if (!(alike & own))
            continue;
        if (__builtin_popcountll(set & group_of(vocabulary, kind)) > 1)
            return set & group_of(vocabulary, kind);
        const uint64_t *conflicts = vocabulary->kinds[kind].choice.conflicts;
        for (size_t i = 0; i < FC_CHOICE_CONFLICTS && conflicts[i]; i++)
            if ((alike & conflicts[i]) == conflicts[i])
                return conflicts[i] | own;
    }
    return 0;
}

fc_strings choices_names(const fc_vocabulary *vocabulary, uint64_t set) {
    fc_strings names = {0};
    CHOICES_EACH (kind, vocabulary)
        if (set & choices_bit(vocabulary, kind))
            KEEP_PUSH(names, vocabulary->kinds[kind].name);
    return names;
}

bool choices_agree(const fc_vocabulary *vocabulary, const fc_shape *shape, fc_problem *problem) {
    fc_strings names =
        choices_names(vocabulary, choices_conflict(vocabulary, choices_of(vocabulary, shape)));
    return !names.count || problem_refuse(problem, "nothing can be built with %s together",
                                          text_join(&names, " and "));
}

static bool add_choice(const fc_vocabulary *vocabulary, const char *word, fc_shape *links,
                       fc_problem *problem) {
    suggestion nearest = {.typed = word};
    CHOICES_EACH (kind, vocabulary) {
        const fc_kind *choice = &vocabulary->kinds[kind];
        suggestion_offer(&nearest, choice->name);
        if (strcasecmp(choice->name, word) != 0)
            continue;
        PUSH(*links, (fc_link){.kind = (uint16_t)kind});
        return !choice->unavailable ||
               problem_unavailable(problem, "'%s' is unavailable: %s", word, choice->unavailable);
    }
    return problem_refuse(problem, "--built-with: '%s' is not a choice of build%s", word,
                          nearest.best ? suggestion_text(&nearest)
                                       : "; 'framecheck list' shows them");
}

bool choices_parse(const fc_vocabulary *vocabulary, const char *words, fc_shape *links,
                   fc_problem *problem) {
    if (words && !choices_are_offered(vocabulary))
        return problem_refuse(problem, "--built-with is for symbolisers, and not for the %s family",
                              vocabulary->family);
    fc_strings each = text_split(words ? words : "", " ,\t\r\n");
    FC_EACH (word, each)
        if (!add_choice(vocabulary, *word, links, problem))
            return false;
    return true;
}

const char *choices_join(const char *built_with, const char *shape) {
    fc_strings words = text_split(built_with ? built_with : "", " ,\t\r\n");
    return words.count && shape ? keep_format("%s %s", text_join(&words, " "), shape) : shape;
}

size_t choices_frame_count(const fc_vocabulary *vocabulary, const fc_shape *shape) {
    size_t count = shape->count;
    for (size_t i = 0; choices_are_offered(vocabulary) && i < shape->count; i++)
        count -= choices_has_link(vocabulary, shape->items[i]);
    return count;
}

fc_shape choices_frames(const fc_vocabulary *vocabulary, const fc_shape *shape) {
    fc_shape frames = {0};
    FC_EACH (link, *shape)
        if (!choices_has_link(vocabulary, *link))
            PUSH(frames, *link);
    return frames;
}

fc_shape choices_part_in_window(const fc_vocabulary *vocabulary, const fc_shape *shape,
                                fc_query window) {
    if (!vocabulary->judges_each_address)
        return shape_copy(shape);
    fc_shape frames = choices_frames(vocabulary, shape), part = {0};
    /* Entry 0 is the leaf, so entry N is the Nth link from the end. */
    size_t entries = frames.count + 1, skip = fc_min(window.skip, entries);
    size_t end = fc_min(entries - skip, frames.count);
    size_t start = entries - skip - fc_min(window.count, entries - skip);
    while (start > 0 && start < end && vocabulary->kinds[frames.items[start].kind].is_inlined)
        start--;
    while (end < frames.count && vocabulary->kinds[frames.items[end].kind].is_inlined)
        end++;
    for (size_t i = start; i < end; i++)
        PUSH(part, frames.items[i]);
    FC_EACH (link, *shape)
        if (choices_has_link(vocabulary, *link))
            PUSH(part, *link);
    free(frames.items);
    return part;
}
