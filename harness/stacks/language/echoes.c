#include "stacks/language/echoes.h"
#include "core/judge/judge.h"
#include "support/heap.h"
#include <string.h>

void echoes_offer(wrong_answers *held, fc_query query, const fc_outcome *outcome,
                  fc_driver *driver) {
    fc_trace actual = outcome->actual, expected = outcome->expected;
    bool died = outcome->fault == FC_CRASH || outcome->fault == FC_HANG;
    if (died || trace_equals(expected, actual)) {
        driver->answered(driver, outcome);
        return;
    }
    wrong_answer wrong = {query, *outcome, trace_is_slice(actual, outcome->whole)};
    wrong.outcome.actual.entries = NULL;
    if (actual.count > 0)
        wrong.outcome.actual.entries =
            memcpy(heap_zeroed((size_t)actual.count, sizeof *actual.entries), actual.entries,
                   (size_t)actual.count * sizeof *actual.entries);
    PUSH(*held, wrong);
}

/* By API, then by skip, then the widest window first. */
static int compare_queries(const void *left, const void *right) {
    const fc_query *a = &((const wrong_answer *)left)->query;
    const fc_query *b = &((const wrong_answer *)right)->query;
    const size_t keys[][2] = {{a->api, b->api}, {a->skip, b->skip}, {b->count, a->count}};
    for (size_t i = 0; i < FC_COUNT(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static bool repeats(const interpreter *subject, const wrong_answer *later,
                    const wrong_answer *earlier) {
    const capture *api = &subject->apis.items[later->query.api];
    const capture *earlier_api = &subject->apis.items[earlier->query.api];
    if (api == earlier_api)
        return later->misplaced == earlier->misplaced;
    /* Functions share the code that reads a sort of argument, such as a range. */
    const char *sort = section_get(earlier_api->form, "group");
    if (sort)
        return text_equal(sort, section_get(api->form, "group"));
    /* They share the walk too. Some count one frame of their own before the others. */
    return api->source == earlier_api->source ||
           (earlier->query.api == 0 && later->query.skip - earlier->query.skip <= 1);
}

void echoes_release(wrong_answers *held, const interpreter *subject, fc_driver *driver) {
    if (held->count)
        qsort(held->items, held->count, sizeof *held->items, compare_queries);
    FC_EACH (wrong, *held) {
        /* A user's capture is one API, and every sort of fault in it is wanted. */
        for (const wrong_answer *earlier = held->items;
             earlier < wrong && !wrong->outcome.echo && !subject->target.capture; earlier++)
            wrong->outcome.echo = repeats(subject, wrong, earlier);
        driver->answered(driver, &wrong->outcome);
        free((void *)wrong->outcome.actual.entries);
    }
    free(held->items);
    *held = (wrong_answers){0};
}
