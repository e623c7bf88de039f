/* The table of stack sources. */
#include "stacks/source.h"
#include "support/problem.h"
#include "support/text.h"

extern const source_type vm_source, native_source, compiled_source, language_source, driven_source;

static const source_type *const sources[] = {&vm_source, &native_source, &compiled_source,
                                             &language_source};

static bool has_family(const source_type *type, const char *family) {
    fc_strings several = type->families ? type->families() : (fc_strings){0};
    return text_equal(type->family, family) || text_list_contains(&several, family);
}

stack_source *source_open(const loaded_subject *subject, fc_problem *problem) {
    if (subject->driver.count)
        return driven_source.open(subject, problem);
    if (subject->templates)
        return language_source.open(subject, problem);
    for (size_t i = 0; i < FC_COUNT(sources); i++)
        if (has_family(sources[i], subject->family))
            return sources[i]->open(subject, problem);
    problem_unavailable(problem, "this build has no %s family", subject->family);
    return NULL;
}
