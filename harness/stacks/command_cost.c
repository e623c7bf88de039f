#include "stacks/command_cost.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/text.h"
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <unistd.h>

static const char EXPORT[] = "hyperfine.json";

fc_strings command_cost_timer(const char *script, uint64_t times) {
    fc_strings words = text_split("hyperfine -N --style none --export-json", " ");
    text command = {0};
    text_add(&command, "sh -c");
    text_add_word(&command, script);
    unlink(path_scratch(EXPORT));
    KEEP_PUSH(words, path_scratch(EXPORT));
    KEEP_PUSH(words, keep_format("--runs=%" PRIu64, times));
    KEEP_PUSH(words, text_keep(&command));
    return words;
}

double command_cost_timed_ns(uint64_t times) {
    json_t *all = json_load_file(path_scratch(EXPORT), 0, NULL);
    const json_t *mean =
        json_object_get(json_array_get(json_object_get(all, "results"), 0), "mean");
    double ns = mean ? 1e9 * json_number_value(mean) * (double)times : NAN;
    json_decref(all);
    return ns;
}

fc_strings command_cost_scales(const char *script) {
    fc_strings words = {0};
    const char *all[] = {path_resource("peak-memory"), "sh", "-c", keep_string(script)};
    for (size_t i = 0; i < FC_COUNT(all); i++)
        KEEP_PUSH(words, all[i]);
    return words;
}
