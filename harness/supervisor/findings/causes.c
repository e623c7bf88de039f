#include "supervisor/findings/causes.h"
#include "core/shapes/shapes.h"
#include "support/keep.h"

static int compare_links(const void *left, const void *right) {
    const fc_link *a = left, *b = right;
    return a->kind != b->kind       ? a->kind - b->kind
           : a->number != b->number ? (int)a->number - (int)b->number
                                    : a->attributes - b->attributes;
}

fc_shape causes_of(const fc_shape *shape) {
    fc_shape causes = {0};
    FC_EACH (link, *shape) {
        fc_link cause = {link->kind, link->attributes & ~FC_NUMBERED, shape_form_index(*link)};
        bool listed = shape_links_equal(*link, (fc_link){0});
        FC_EACH (earlier, causes)
            listed |= shape_links_equal(*earlier, cause);
        if (!listed)
            KEEP_PUSH(causes, cause);
    }
    if (causes.count)
        qsort(causes.items, causes.count, sizeof *causes.items, compare_links);
    return causes;
}

bool causes_within(const fc_shape *wanted, const fc_shape *among) {
    FC_EACH (cause, *wanted) {
        bool found = false;
        FC_EACH (link, *among) {
            /* A plain frame's attribute, such as recursion, is a cause on any kind of frame. */
            bool kin = link->kind == cause->kind || (cause->kind == 0 && cause->attributes);
            found |= kin && !(cause->attributes & ~link->attributes) &&
                     (!cause->number || cause->number == link->number);
        }
        if (!found)
            return false;
    }
    return true;
}

fc_shape causes_with_likenesses(const fc_vocabulary *vocabulary, const fc_shape *causes) {
    fc_shape all = {0};
    FC_EACH (cause, *causes) {
        const uint16_t *like = vocabulary->kinds[cause->kind].like;
        KEEP_PUSH(all, *cause);
        for (size_t i = 0; i < FC_KIND_LIKENESSES && like[i]; i++)
            KEEP_PUSH(all, (fc_link){.kind = like[i]});
        for (const fc_form *form = shape_form_of(vocabulary, *cause); form && form->like.kind;
             form = shape_form_of(vocabulary, form->like))
            KEEP_PUSH(all, (fc_link){form->like.kind, cause->attributes, form->like.number});
    }
    return all;
}

fc_strings causes_names(const fc_vocabulary *vocabulary, const fc_shape *causes) {
    fc_strings names = {0};
    FC_EACH (cause, *causes)
        KEEP_PUSH(names, keep_block(shape_format(vocabulary, &(fc_shape){cause, 1, 1})));
    return names;
}

bool causes_depths_alike(size_t a, size_t b) {
    enum { SHALLOW = 12 };
    size_t lesser = fc_min(a, b), greater = fc_max(a, b);
    return greater <= SHALLOW || 2 * greater <= 3 * lesser;
}
