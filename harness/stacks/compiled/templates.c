/* From the sections of frames.ini to kinds of frame. */
#include "stacks/compiled/program.h"
#include "support/files.h"
#include "support/keep.h"
#include "support/paths.h"
#include <string.h>

enum { MOST_BYTES = 1 << 20, MOST_INLINED = 1000 };

static void add_form(frame_templates *self, fc_kind *kind, const char *name, const char *summary) {
    if (!kind->form_count) {
        kind->first_form = (uint16_t)self->forms.count;
        kind->form_count++;
        KEEP_PUSH(self->forms, (fc_form){.name = "here"});
    }
    kind->form_count++;
    KEEP_PUSH(self->forms, (fc_form){.name = name, .summary = summary});
}

bool program_load_templates(frame_templates *self, kind_list *kinds, fc_problem *problem) {
    const char *source = keep_block(
        file_read_text(path_resource("fixtures/symbols/frames.ini"), MOST_BYTES, problem));
    if (!source || !template_parse(source, "frames.ini", &self->sections, problem))
        return false;
    for (size_t i = 0; i < self->sections.count; i++) {
        const template_section *section = self->sections.items[i];
        const char *colon = strchr(section->name, ':');
        bool is_inlined = template_get(section, "inlined");
        if (!text_equal(section->type, "frame"))
            continue;
        if (colon && kinds->count) {
            add_form(self, &kinds->items[kinds->count - 1], colon + 1,
                     template_get(section, "summary"));
            continue;
        }
        KEEP_PUSH(self->first_sections, i);
        KEEP_PUSH(*kinds, (fc_kind){.name = section->name,
                                    .summary = template_get(section, "summary"),
                                    .attributes = template_get(section, "recursive") ? FC_SAME : 0,
                                    .visible = 1,
                                    .most = is_inlined ? MOST_INLINED : 0,
                                    .is_inlined = is_inlined});
    }
    return true;
}

const char *program_kind_needs(const frame_templates *self, size_t kind) {
    return template_get(self->sections.items[self->first_sections.items[kind]], "needs");
}
