#include "core/generate/exclusion.h"
#include "core/shapes/shapes.h"
#include "support/heap.h"
#include <string.h>

exclusion_point exclusion_point_of(size_t depth, size_t visible, fc_query query) {
    const size_t huge = (size_t)1 << 40;
    int64_t skip = (int64_t)fc_min(query.skip, huge);
    int64_t count = (int64_t)(query.count == FC_ALL ? 2 * huge : fc_min(query.count, huge));
    return (exclusion_point){query.api,
                             {[EXCLUSION_SKIP] = skip,
                              [EXCLUSION_COUNT] = count,
                              [EXCLUSION_DEPTH] = (int64_t)depth,
                              [EXCLUSION_START] = skip - (int64_t)visible,
                              [EXCLUSION_STOP] = skip + count - (int64_t)visible}};
}

static bool has_link(const fc_shape *shape, fc_link wanted) {
    FC_EACH (link, *shape)
        if (link->kind == wanted.kind && !(wanted.attributes & ~link->attributes) &&
            (wanted.attributes & FC_NUMBERED ? link->number : shape_form_index(*link)) ==
                wanted.number)
            return true;
    return false;
}

bool exclusion_links_within(const fc_shape *links, const fc_shape *shape) {
    FC_EACH (link, *links)
        if (!has_link(shape, *link))
            return false;
    return true;
}

bool exclusion_covers(const exclusion_rule *rule, const exclusion_point *point) {
    for (exclusion_axis axis = 0; axis < EXCLUSION_AXES; axis++)
        if (point->at[axis] < rule->low[axis] || point->at[axis] > rule->high[axis])
            return false;
    return point->api == rule->api;
}

void exclusion_mark(const exclusion_set *set, const fc_vocabulary *vocabulary, size_t trial_index,
                    const trial *made, exclusion_marks *marks) {
    marks->count = made->queries.count;
    memset(RESERVE(*marks, marks->count), 0, marks->count * sizeof *marks->items);
    FC_EACH (one, set->cases)
        if (one->trial == trial_index)
            marks->items[one->query] = true;
    size_t visible = set->rules.count ? shape_visible(vocabulary, &made->shape) : 0;
    FC_EACH (rule, set->rules) {
        if (!exclusion_links_within(&rule->links, &made->shape))
            continue;
        for (size_t i = 0; i < marks->count; i++) {
            exclusion_point point =
                exclusion_point_of(made->shape.count, visible, made->queries.items[i]);
            marks->items[i] |= exclusion_covers(rule, &point);
        }
    }
}
