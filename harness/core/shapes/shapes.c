#include "core/shapes/shapes.h"
#include "support/heap.h"
#include <string.h>

void shape_add(fc_shape *shape, fc_link link, size_t times) {
    RESERVE(*shape, shape->count + times);
    for (size_t i = 0; i < times; i++)
        shape->items[shape->count + i] = link;
    shape->count += times;
}

fc_shape shape_copy(const fc_shape *shape) {
    fc_shape copy = {.count = shape->count};
    RESERVE(copy, shape->count);
    if (shape->count)
        memcpy(copy.items, shape->items, shape->count * sizeof *shape->items);
    return copy;
}

size_t shape_visible(const fc_vocabulary *vocabulary, const fc_shape *shape) {
    size_t visible = vocabulary->effort.extra_frames;
    FC_EACH (link, *shape)
        visible += vocabulary->kinds[link->kind].visible;
    return visible;
}

fc_shape shape_distinct_links(const fc_shape *shape) {
    fc_shape distinct = {0};
    FC_EACH (link, *shape) {
        bool listed = shape_links_equal(*link, (fc_link){0});
        for (size_t i = 0; !listed && i < distinct.count; i++)
            listed = shape_links_equal(distinct.items[i], *link);
        if (!listed)
            PUSH(distinct, *link);
    }
    return distinct;
}

size_t shape_functions_to_compile(const fc_vocabulary *vocabulary, const fc_shape *shape) {
    size_t count = 0;
    for (size_t i = 0; vocabulary->compiles_functions && i < shape->count; i++)
        count += !(shape->items[i].attributes & FC_SAME);
    return count;
}
