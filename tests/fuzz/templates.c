/* A libFuzzer target for a language's templates. Whatever the schema accepts has to have the
 * sections and holes that the generator takes for granted. */
#include "languages/schema.h"
#include <stdlib.h>
#include <string.h>

static bool has_hole(const char *pattern) {
    return template_line_of(pattern, "inner") || template_line_of(pattern, "call");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *source = strndup((const char *)data, size);
    template_sections all = {0};
    fc_problem problem;
    bool fine = template_parse(source, "file", &all, &problem) && schema_check(&all, "", &problem);
    for (size_t i = 0; fine && i < all.count; i++) {
        const template_section *each = all.items[i];
        const char *code = template_get(each, "code");
        if (text_equal(each->type, "link") &&
            (!code || has_hole(code) == has_hole(template_get(each, "define"))))
            abort();
        free(template_filled(code ? code : "", VALUES({"inner", "one\ntwo"}, {"name", ""})));
    }
    free(source);
    return 0;
}
