/* The stacks of the symbols family: generated source, which is built and run for its addresses. */
#include "core/shapes/choices.h"
#include "core/shapes/vocabulary.h"
#include "stacks/compiled/ask.h"
#include "stacks/compiled/cache.h"
#include "stacks/compiled/cost.h"
#include "stacks/compiled/entries.h"
#include "stacks/compiled/parked_program.h"
#include "stacks/compiled/tool.h"
#include "stacks/source.h"
#include "support/keep.h"
#include "support/problem.h"
#include "tools/placeholders.h"
#include <limits.h>
#include <string.h>

typedef struct {
    stack_source source;
    frame_templates templates;
    toolchain_set toolchains;
    const char *cache;
    compiled_stack stack;
    parked_state parked; /* How the latest stack was, if the subject is a tool. */
    text alone;          /* The stand-alone program. */
} compiled_instance;

static const fc_effort effort = {.shallow_plan = FC_SHALLOW_BUILDS,
                                 .random_windows = 24,
                                 .deep_stacks = 1,
                                 .deep_windows = 12,
                                 .quick_depth = 1028,
                                 .deepest = 70000,
                                 .extra_frames = 2,
                                 .largest_number = INT_MAX - 64,
                                 .slowest_case_ms = 20000,
                                 .cold_depth = 1000,
                                 .deepest_timed = 100000};

static bool prepare(compiled_instance *self, const fc_shape *shape, fc_problem *problem) {
    const fc_vocabulary *vocabulary = &self->source.vocabulary;
    compiled_stack *stack = &self->stack;
    if (!choices_agree(vocabulary, shape, problem))
        return false;
    if (choices_frame_count(vocabulary, shape) > PROGRAM_MOST_FRAMES)
        return problem_refuse(problem, "a compiled stack has at most %d frames",
                              PROGRAM_MOST_FRAMES);
    fc_shape frames = choices_frames(vocabulary, shape);
    stack->tools = toolchains_combine(
        &self->toolchains, choices_with_defaults(vocabulary, choices_of(vocabulary, shape)));
    stack->program = program_write(&self->templates, &frames, &stack->tools);
    free(frames.items);
    stack->folder = cache_build(self->cache, &stack->program, &stack->tools, problem);
    return stack->folder && stack_learn_addresses(stack, problem);
}

static bool call(stack_source *source, const fc_shape *shape, judge *judging, fc_problem *problem) {
    compiled_instance *self = (compiled_instance *)source;
    bool going = prepare(self, shape, problem);
    for (fc_order order; going && judge_next_order(judging, &order);)
        going = (order.action == FC_ASK ? ask_order : cost_order)(&self->stack, &order, judging,
                                                                  problem);
    stack_free(&self->stack);
    return going;
}

static bool park(stack_source *source, const fc_shape *shape, parked_visitor *visitor,
                 fc_problem *problem) {
    compiled_instance *self = (compiled_instance *)source;
    self->parked = visitor->state;
    bool fine = prepare(self, shape, problem) && parked_program_run(&self->stack, visitor, problem);
    stack_free(&self->stack);
    return fine;
}

static fc_place describe(const stack_source *source, uint64_t entry) {
    return entries_describe(entry, ((const compiled_instance *)source)->stack.folder);
}

static void add_command(text *to, const compiled_stack *stack, const char *before,
                        const fc_strings *words, const char *after) {
    text line = {0};
    text_add(&line, "%s%s", before, stack->tools.launcher);
    FC_EACH (word, *words)
        text_add_word(&line, *word);
    /* A line break in a path would end the comment. */
    for (char *at = line.items; (at = strpbrk(at, "\r\n"));)
        *at = '?';
    text_add(to, "//   %s%s\n", line.items, after);
    free(line.items);
}

static void add_tool_commands(text *to, const compiled_stack *stack) {
    for (size_t module = 0; module < PROGRAM_MODULES; module++) {
        bool is_used = false;
        FC_EACH (address, stack->addresses)
            is_used |= address->module == module;
        const char *file = program_modules[module];
        fc_strings words = tool_words(stack->subject->path, &stack->subject->arguments, file);
        /* The path is whole, as it was in the check: some tools find other files by it. */
        words.count--;
        if (is_used)
            add_command(to, stack,
                        keep_format("./stack %s |%s", file, *stack->tools.launcher ? " " : ""),
                        &words, keep_format(" \"$PWD/%s\"", file));
    }
}

/* A plug-in that framecheck compiled is gone by then, so its user has to build it. */
static void add_plugin_command(text *to, const compiled_stack *stack, fc_query query,
                               bool captures) {
    bool has_source = stack->subject->compiled_by.count;
    if (has_source)
        add_command(to, &(compiled_stack){.tools.launcher = ""}, "", &stack->subject->compiled_by,
                    "");
    fc_strings words = text_split("./stack", " ");
    KEEP_PUSH(words, has_source ? "./plug-in.so" : stack->subject->path);
    if (captures) {
        KEEP_PUSH(words, keep_format("%zu", query.skip));
        KEEP_PUSH(words, keep_format("%zu", fc_min(query.count, stack->program.frames.count + 64)));
    }
    add_command(to, stack, "", &words, "");
}

/* This is the very source that was built, with the commands to run it added at the end. */
static const char *write_program(stack_source *source, const fc_shape *shape,
                                 const source_calls *calls) {
    compiled_instance *self = (compiled_instance *)source;
    (void)shape;
    fc_query query = calls->items[calls->count - 1].query;
    self->alone.count = 0;
    text_add(&self->alone, "%s// Then run:\n", self->stack.program.source.items);
    if (self->stack.subject->tool)
        text_add(&self->alone, "//   ./stack %s &\n//   %s\n", parked_state_names[self->parked],
                 placeholders_for_user(&self->stack.subject->tool->description));
    else if (self->stack.subject->is_command)
        add_tool_commands(&self->alone, &self->stack);
    else
        add_plugin_command(&self->alone, &self->stack, query,
                           text_equal(source->vocabulary.apis[query.api].name, API_CAPTURE));
    return self->alone.items;
}

static bool same_function(const entry_rules *rules, uint64_t a, uint64_t b) {
    (void)rules;
    return symbolised_name(a) == symbolised_name(b);
}

/* With no subject, both are listed. */
static void add_apis(fc_vocabulary *to, const loaded_subject *subject) {
    FC_LIST(fc_api) apis = {0};
    if (subject->exports.symbolize || !subject->exports.capture_source)
        KEEP_PUSH(apis, (fc_api){.name = API_SYMBOLIZE});
    if (subject->exports.capture_source || !subject->path)
        KEEP_PUSH(apis, (fc_api){.name = API_CAPTURE});
    to->apis = apis.items;
    to->api_count = apis.count;
}

static bool make_vocabulary(compiled_instance *self, const loaded_subject *subject,
                            fc_strings states, fc_problem *problem) {
    kind_list kinds = {0};
    if (!program_load_templates(&self->templates, &kinds, problem) ||
        !toolchains_load(&self->toolchains, subject->builds ? subject->builds : "", states, &kinds,
                         problem))
        return false;
    fc_vocabulary *made = &self->source.vocabulary;
    *made = (fc_vocabulary){.family = subject->family,
                            .kinds = kinds.items,
                            .kind_count = kinds.count,
                            .choice_count = self->toolchains.choices.count,
                            .forms = self->templates.forms.items,
                            .form_count = self->templates.forms.count,
                            .apis_are_apart = true,
                            .judges_each_address = true,
                            .compiles_functions = true,
                            .effort = effort};
    add_apis(made, subject);
    for (size_t i = 0, needed = 0; i < choices_first_kind(made); i++) {
        const char *name = program_kind_needs(&self->templates, i);
        if (name && !vocabulary_find_kind(made, name, &needed, problem))
            return false;
        kinds.items[i].needs = name ? (uint16_t)needed : 0;
    }
    return true;
}

/* The memo has a line for the state of each choice, and then the cache's folder. */
static stack_source *open_compiled(const loaded_subject *subject, fc_problem *problem) {
    compiled_instance *self = keep_zeroed(1, sizeof *self);
    self->source = (stack_source){.rules = {.same_function = same_function},
                                  .call = call,
                                  .park = park,
                                  .describe = describe,
                                  .program = write_program};
    self->stack.subject = subject;
    /* No server knows these programs. An empty list will not do: LLVM 14 takes it for one URL. */
    unsetenv("DEBUGINFOD_URLS");
    const char *end = subject->memo ? strstr(subject->memo, "\n\n") : NULL;
    fc_strings states =
        text_split(end ? keep_format("%.*s", (int)(end - subject->memo), subject->memo) : "", "\n");
    if (!make_vocabulary(self, subject, states, problem))
        return NULL;
    self->cache = end ? end + 2 : subject->path || subject->tool ? cache_open() : "";
    self->source.memo =
        keep_format("%s\n\n%s", text_join(&self->toolchains.states, "\n"), self->cache);
    return &self->source;
}

const source_type compiled_source = {.family = SUBJECT_SYMBOLS_FAMILY, .open = open_compiled};
