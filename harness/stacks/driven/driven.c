/* Native stacks on Windows, which a driver builds. The orders and the judge stay in the worker. */
#include "fixtures/native/trail.h"
#include "stacks/driven/places.h"
#include "stacks/guard.h"
#include "stacks/native/addresses.h"
#include "stacks/native/orders.h"
#include "stacks/source.h"
#include "support/keep.h"
#include "support/problem.h"

/* A worker has one source. */
static struct {
    stack_source source;
    const loaded_subject *subject;
    driver driver;
    /* The supervisor watches the driver as a child, so calls are not bracketed in its own. */
    fc_activity unwatched;
} self;

#define MEMBERS(...) __VA_ARGS__
static const fc_kind kinds[] = {
#define KIND(about, ...) {MEMBERS about},
#include "platform/windows/kinds.inc"
};

static const fc_attribute attributes[] = {{"O0", 0, NATIVE_O2, NULL, NULL},
                                          {"O2", NATIVE_O2, NATIVE_O2, NULL, "optimised"}};

static const fc_effort effort = {
    .exhaustive_stacks = 500,
    .random_stacks = 200,
    .random_depth = 40,
    .random_windows = 12,
    .deep_stacks = 4,
    .deep_windows = 6,
    .sweep = 140,
    .round_depths = 8192,
    .quick_depth = 70000,
    .deepest = 1100000,
    .every_depth = 1100,
    .depth_windows = 2,
    .long_life = (1 << 17) + (1 << 12),
    /* Microsoft's RtlCaptureStackBackTrace has had a limit at each of these. */
    .limits = {62, 254, 65535},
    .extra_frames = 9,
    .largest_number = 1 << 21,
    .slowest_case_ms = 3000,
};

static bool same_function(const entry_rules *rules, uint64_t a, uint64_t b) {
    (void)rules;
    return native_same_call(a, b);
}

static bool is_foreign(const entry_rules *rules, uint64_t word) {
    (void)rules;
    return places_code_at(&self.driver, word);
}

static bool stands_for(const entry_rules *rules, uint64_t word, const fc_truth_entry *known) {
    return same_function(rules, word, known->word);
}

static bool build(const fc_shape *shape, native_visitor *visitor, fc_problem *problem) {
    return driver_run(&self.driver, shape, visitor, &self.unwatched.query, problem);
}

static bool call(stack_source *source, const fc_shape *shape, judge *judging, fc_problem *problem) {
    (void)source;
    if (self.subject->traits.needs_frame_pointers)
        return problem_unavailable(problem, "its trait needs-frame-pointers would excuse every "
                                            "answer, as frames on Windows form no chain");
    return orders_obey(self.subject, build, &self.unwatched, shape, judging, problem);
}

static fc_place describe(const stack_source *source, uint64_t entry) {
    (void)source;
    return places_describe(&self.driver, self.subject, entry);
}

static stack_source *open_driven(const loaded_subject *subject, fc_problem *problem) {
    static const fc_api api = {.name = "call"};
    self.subject = subject;
    if (!driver_start(&self.driver, subject, problem))
        return NULL;
    const driver *said = &self.driver;
    const char *version =
        said->version ? keep_format("%s on %s", said->version, said->system) : said->system;
    self.source = (stack_source){.rules = {.same_function = same_function,
                                           .unwritten = GUARD_POISON,
                                           .is_foreign = is_foreign,
                                           .stands_for = stands_for,
                                           .walks_outward = true},
                                 .vocabulary = {.family = "native",
                                                .kinds = kinds,
                                                .kind_count = FC_COUNT(kinds),
                                                .attributes = attributes,
                                                .attribute_count = FC_COUNT(attributes),
                                                .apis = &api,
                                                .api_count = 1,
                                                .effort = effort},
                                 .version = version,
                                 .description = version,
                                 .traits = said->traits,
                                 .call = call,
                                 .describe = describe};
    return &self.source;
}

const source_type driven_source = {.family = "native", .open = open_driven};
