#include "supervisor/probe/legend.h"
#include "core/shapes/shapes.h"
#include "support/keep.h"
#include "support/text.h"

static void add_part(fc_strings *parts, const char *part) {
    if (part)
        KEEP_PUSH(*parts, part);
}

static const char *summary_of(const fc_vocabulary *vocabulary, fc_link link) {
    fc_strings parts = {0};
    const fc_form *form = shape_form_of(vocabulary, link);
    add_part(&parts, vocabulary->kinds[link.kind].summary);
    add_part(&parts, form ? form->summary : NULL);
    add_part(&parts, link.attributes & FC_SAME ? "it calls itself" : NULL);
    for (size_t i = 0; i < vocabulary->attribute_count; i++)
        if (shape_link_has(link, &vocabulary->attributes[i]))
            add_part(&parts, vocabulary->attributes[i].summary);
    return text_join(&parts, "; ");
}

fc_legend legend_of(const fc_vocabulary *vocabulary, const char *shape) {
    fc_shape links = {0}, seen = {0};
    fc_legend legend = {0};
    if (!shape_parse(vocabulary, shape, &links, &(fc_problem){0}))
        links.count = 0;
    FC_EACH (each, links) {
        fc_link link = {each->kind, each->attributes & ~FC_NUMBERED, shape_form_index(*each)};
        bool is_new = true;
        FC_EACH (earlier, seen)
            is_new &= !shape_links_equal(*earlier, link);
        if (!is_new)
            continue;
        PUSH(seen, link);
        const char *name = keep_block(shape_format(vocabulary, &(fc_shape){&link, 1, 1}));
        const char *summary = summary_of(vocabulary, link);
        if (*summary)
            KEEP_PUSH(legend, (fc_kind_summary){name, summary});
    }
    free(links.items);
    free(seen.items);
    return legend;
}
