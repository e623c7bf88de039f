/* Native stacks on Windows, which a driver builds. The orders and the judge stay in the worker. */
#include "fixtures/native/trail.h"
#include "stacks/driven/places.h"
#include "stacks/native/machine_stack.h"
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

static fc_effort effort(void) {
    /* Microsoft's RtlCaptureStackBackTrace has had a limit at each of these. */
    static const size_t limits[] = {62, 254, 65535};
    fc_effort own = machine_stack_effort;
    own.exhaustive_stacks = 500;
    own.extra_frames = 9;
    memcpy(own.limits, limits, sizeof limits);
    return own;
}

static bool is_foreign(const entry_rules *rules, uint64_t word) {
    (void)rules;
    return places_code_at(&self.driver, word);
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
    self.source = (stack_source){.rules = machine_stack_rules(is_foreign),
                                 .vocabulary = {.family = "native",
                                                .kinds = kinds,
                                                .kind_count = FC_COUNT(kinds),
                                                .attributes = attributes,
                                                .attribute_count = FC_COUNT(attributes),
                                                .apis = &api,
                                                .api_count = 1,
                                                .effort = effort()},
                                 .version = version,
                                 .description = version,
                                 .traits = said->traits,
                                 .call = call,
                                 .describe = describe};
    return &self.source;
}

const source_type driven_source = {.family = "native", .open = open_driven};
