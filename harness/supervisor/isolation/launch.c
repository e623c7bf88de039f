#include "supervisor/isolation/launch.h"
#include "protocol/records.h"
#include "protocol/wire.h"
#include "support/keep.h"
#include "support/paths.h"

static void add_all(fc_strings *to, const fc_strings *more) {
    FC_EACH (string, *more)
        KEEP_PUSH(*to, *string);
}

/* Preloads add to an LD_PRELOAD that the subject or our own environment sets. */
static void add_preloads(fc_strings *environment, const subject *which,
                         const worker_options *options) {
    static const char name[] = "LD_PRELOAD=";
    fc_strings preloads = {0};
    add_all(&preloads, &options->preloads);
    add_all(&preloads, &which->preloads);
    if (!preloads.count)
        return;
    const char *others = getenv("LD_PRELOAD");
    FC_EACH (setting, *environment)
        if (text_starts_with(*setting, name))
            others = *setting + sizeof name - 1;
    if (others && *others)
        KEEP_PUSH(preloads, others);
    KEEP_PUSH(*environment, keep_format("%s%s", name, text_join(&preloads, ":")));
}

process_plan launch_plan(const subject *which, const worker_options *options) {
    process_plan plan = {.own_group = true};
    add_all(&plan.arguments, &options->wrapper);
    KEEP_PUSH(plan.arguments, path_resource("framecheck-worker"));
    KEEP_PUSH(plan.environment, keep_format("FRAMECHECK_SCRATCH=%s", path_scratch("")));
    add_all(&plan.environment, &which->environment);
    add_all(&plan.environment, &options->environment);
    add_preloads(&plan.environment, which, options);
    return plan;
}

json_t *launch_request(const subject *which) {
    json_t *request =
        json_pack("{s:s, s:o}", "request", "open", "subject", record_encode_subject(which));
    wire_put_size(request, "describe", !which->prepared);
    return request;
}
