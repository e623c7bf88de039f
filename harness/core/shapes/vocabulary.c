#include "core/shapes/vocabulary.h"
#include "support/problem.h"
#include "support/suggestion.h"
#include <strings.h>

bool vocabulary_find_kind(const fc_vocabulary *vocabulary, const char *name, size_t *index,
                          fc_problem *problem) {
    for (*index = 0; *index < vocabulary->kind_count; ++*index)
        if (strcasecmp(vocabulary->kinds[*index].name, name) == 0)
            return true;
    suggestion nearest = {.typed = name};
    for (size_t i = 0; i < vocabulary->kind_count; i++)
        suggestion_offer(&nearest, vocabulary->kinds[i].name);
    return problem_refuse(problem, "'%s' is not a kind of %s frame%s", name, vocabulary->family,
                          nearest.best ? suggestion_text(&nearest)
                                       : "; 'framecheck list' shows them");
}

bool vocabulary_find_api(const fc_vocabulary *vocabulary, const char *name, size_t *index,
                         fc_problem *problem) {
    for (*index = 0; *index < vocabulary->api_count; ++*index)
        if (!name || strcasecmp(vocabulary->apis[*index].name, name) == 0)
            return true;
    suggestion nearest = {.typed = name};
    for (*index = 0; *index < vocabulary->api_count; ++*index) {
        if (name && strcasecmp(vocabulary_api_group(vocabulary, *index), name) == 0)
            return true;
        suggestion_offer(&nearest, vocabulary->apis[*index].name);
    }
    return problem_refuse(problem, "the %s family has no API '%s'%s", vocabulary->family, name,
                          nearest.best ? suggestion_text(&nearest)
                                       : "; 'framecheck list' shows them");
}

const char *vocabulary_api_group(const fc_vocabulary *vocabulary, size_t api) {
    return vocabulary->apis[api].group ? vocabulary->apis[api].group : vocabulary->apis[api].name;
}

bool vocabulary_frames_are_entries(const fc_vocabulary *vocabulary) {
    bool exact = !vocabulary->effort.extra_frames && vocabulary->api_count == 1;
    for (size_t i = 0; i < vocabulary->kind_count; i++)
        exact &= vocabulary->kinds[i].visible <= 1;
    return exact;
}
