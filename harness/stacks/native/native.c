/* Native stacks: real machine frames, each of which records its own return address. */
#include "core/shapes/vocabulary.h"
#include "fixtures/native/kinds.h"
#include "platform/registers.h"
#include "stacks/native/addresses.h"
#include "stacks/native/machine_stack.h"
#include "stacks/native/orders.h"
#include "stacks/native/parking.h"
#include "stacks/source.h"
#include "support/keep.h"
#include "support/paths.h"

typedef struct {
    stack_source source;
    frame_builder machine;
    const loaded_subject *subject;
} native_instance;

static bool is_foreign(const entry_rules *rules, uint64_t word) {
    (void)rules;
    return native_is_code(word);
}

static bool can_be_stepped(const fc_shape *shape) {
    FC_EACH (link, *shape)
        if (native_kinds[link->kind].cannot_be_stepped)
            return false;
    return true;
}

static bool call(stack_source *source, const fc_shape *shape, judge *judging, fc_problem *problem) {
    return orders_obey(((native_instance *)source)->subject, native_stack_run,
                       judging->driver->activity, shape, judging, problem);
}

static fc_place describe(const stack_source *source, uint64_t entry) {
    (void)source;
    return native_describe(entry);
}

static stack_source *open_native(const loaded_subject *subject, fc_problem *problem) {
    static const fc_api api = {.name = "call"};
    native_instance *self = keep_zeroed(1, sizeof *self);
    self->subject = subject;
    self->source = (stack_source){.rules = machine_stack_rules(is_foreign),
                                  .vocabulary = {.family = "native",
                                                 .apis = &api,
                                                 .api_count = 1,
                                                 .effort = machine_stack_effort},
                                  .call = call,
                                  .park = parking_fork,
                                  .machine = &self->machine,
                                  .describe = describe};
    self->source.rules.has_link_register = !CALL_PUSHES_BYTES;
    native_vocabulary(path_resource("frames"), &self->source.vocabulary);
    size_t sites = 0;
    if (!vocabulary_find_kind(&self->source.vocabulary, "sites", &sites, problem))
        return NULL;
    self->machine = (frame_builder){native_stack_run, can_be_stepped, {.kind = (uint16_t)sites}};
    return &self->source;
}

const source_type native_source = {.family = "native", .open = open_native};
