/* The native family: real unwinders on real machine frames. */
#include "stacks/native/addresses.h"
#include "stacks/native/session.h"
#include "subjects/provider.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/problem.h"
#include <dlfcn.h>

static native_subject subject;

static const fc_effort effort = {
    .exhaustive_stacks = 200,
    .random_stacks = 200,
    .random_depth = 40,
    .random_windows = 12,
    .deep_stacks = 4,
    .deep_windows = 6,
    .sweep = 140,
    .round_depths = 8192,
    .quick_depth = 70000,
    .deepest = 1100000,
    .long_life = 70000,
    .extra_frames = 4,
    /* A plain adapter makes room for skip + count + 1 entries, perhaps on its stack. */
    .largest_number = 1 << 21,
    .slowest_case_ms = 3000,
};

static const fc_api *list_apis(void) {
    fc_api *apis = keep_zeroed(native_api_count, sizeof *apis);
    for (size_t i = 0; i < native_api_count; i++) {
        apis[i] = native_apis[i].api;
        if (subject.capture && native_apis[i].unavailable && !apis[i].unavailable)
            apis[i].unavailable = native_apis[i].unavailable(&subject);
    }
    return apis;
}

static bool open_subject(const fc_target *target, fc_opened *opened, fc_problem *problem) {
    const char *symbol = target->symbol ? target->symbol : "framecheck_capture";
    void *capture = dlsym(target->library, symbol);
    if (!capture)
        return problem_refuse(problem, "%s does not export %s", target->path, symbol);
    subject = (native_subject){.capture = (native_capture *)capture,
                               .backtrace_style = target->symbol != NULL,
                               .traits = target->traits};

    const void *const *provider = dlsym(target->library, "framecheck_provider");
    if (target->symbol) {
        opened->version = native_provider_of(capture);
    } else {
        subject.capture_at = (native_capture_at *)dlsym(target->library, "framecheck_capture_at");
        opened->version = provider ? native_provider_of(*provider) : NULL;
    }
    return true;
}

static bool open_native(const fc_target *target, fc_opened *opened, fc_problem *problem) {
    if (target->library && !open_subject(target, opened, problem))
        return false;
    opened->vocabulary = (fc_vocabulary){
        .family = "native", .apis = list_apis(), .api_count = native_api_count, .effort = effort};
    native_vocabulary(path_resource("frames"), &opened->vocabulary);
    return true;
}

static bool run_native(const fc_shape *shape, fc_driver *driver, fc_problem *problem) {
    return native_obey(&subject, shape, driver, problem);
}

const fc_family native_family = {
    .name = "native",
    .plugin_symbol = "framecheck_capture",
    .open = open_native,
    .run = run_native,
    .same_function = native_same_call,
    .describe = native_describe,
};
