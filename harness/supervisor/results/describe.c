#include "supervisor/results/describe.h"
#include "core/shapes/vocabulary.h"
#include "framecheck/figures.h"
#include "support/keep.h"
#include "support/text.h"

static void describe_frames(const fc_vocabulary *family, const char *subject,
                            fc_findings *findings) {
    bool exact = vocabulary_frames_are_entries(family);
    fc_strings hidden = {0};
    for (const fc_kind *kind = family->kinds; kind < family->kinds + family->kind_count; kind++)
        if (!kind->visible)
            KEEP_PUSH(hidden, kind->name);
    FC_EACH (finding, *findings)
        if (exact && text_equal(finding->subject, subject)) {
            finding->stack.frames_are_entries = true;
            finding->stack.hidden_kinds = hidden;
        }
}

void results_describe_family(const fc_vocabulary *family, fc_check *check, fc_results *results) {
    FC_EACH (group, check->apis) {
        size_t api = 0;
        while (!text_equal(vocabulary_api_group(family, api), *group))
            api++;
        const fc_method *method = &family->methods[family->apis[api].method];
        if (method->has_own_stacks)
            KEEP_PUSH(check->methods, (fc_api_method){*group, method->name});
    }
    describe_frames(family, check->subject, &results->findings);
    describe_frames(family, check->subject, &results->limits);
}

static void describe_saved_methods(fc_check *check) {
    /* Each `api` here is the beginning of the names of that method's APIs. */
    static const fc_api_method released[] = {{"safety", "safety"},
                                             {"reentry", FC_METHOD_REENTRY},
                                             {"every-instruction", "step"},
                                             {"sampled-", "sample"}};
    FC_EACH (api, check->apis)
        for (size_t i = 0; i < FC_COUNT(released); i++)
            if (text_starts_with(*api, released[i].api))
                KEEP_PUSH(check->methods, (fc_api_method){*api, released[i].method});
}

static void describe_saved_findings(fc_findings *findings) {
    FC_EACH (finding, *findings) {
        finding->origin = finding->in_code.function ? FC_AT_SITE : FC_ON_STACK;
        if (!finding->stack.frames_are_entries && text_equal(finding->family, "vm")) {
            finding->stack.frames_are_entries = true;
            text_list_add_once(&finding->stack.hidden_kinds, "hidden");
        }
    }
}

void results_describe_saved(fc_results *results) {
    FC_EACH (check, results->checks)
        if (!check->methods.count && text_equal(check->family, "native"))
            describe_saved_methods(check);
    describe_saved_findings(&results->findings);
    describe_saved_findings(&results->limits);
    describe_saved_findings(&results->input_faults);
}
