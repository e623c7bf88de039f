/* The one stack source that serves every language. */
#include "stacks/language/following.h"
#include "stacks/language/landmarks.h"
#include "stacks/language/parking.h"
#include "stacks/language/run.h"
#include "support/keep.h"
#include <ctype.h>
#include <string.h>

static const entry_table *table_of(const entry_rules *rules) {
    return &((const language_instance *)rules)->stack.table;
}

static bool same_function(const entry_rules *rules, uint64_t a, uint64_t b) {
    (void)rules;
    return entries_share_function(a, b);
}

static bool same_but_label(const entry_rules *rules, uint64_t a, uint64_t b) {
    return landmarks_same_but_label(table_of(rules), a, b);
}

static bool is_foreign(const entry_rules *rules, uint64_t word) {
    return landmarks_is_foreign(table_of(rules), word);
}

static bool stands_for(const entry_rules *rules, uint64_t word, const fc_truth_entry *known) {
    return landmarks_stands_for(table_of(rules), word, known);
}

static uint64_t complete(const entry_rules *rules, uint64_t word, const fc_truth_entry *known) {
    return landmarks_complete(table_of(rules), word, known);
}

static uint32_t line_when_alone(const language_instance *self, uint64_t line) {
    return chain_same_line(&self->stack.program, (uint32_t)line, &self->alone);
}

/* A name may quote a line too, as in "(eval at program.rb:3)". */
static const char *name_when_alone(const language_instance *self, const char *name) {
    const char *file = self->stack.table.program, *found = name ? strstr(name, file) : NULL;
    const char *colon = found ? found + strlen(file) : "";
    if (*colon != ':' || !isdigit((unsigned char)colon[1]))
        return name;
    char *rest;
    uint32_t line = line_when_alone(self, strtoul(colon + 1, &rest, 10));
    return keep_format("%.*s:%u%s", (int)(colon - name), name, line, name_when_alone(self, rest));
}

static fc_place describe(const stack_source *source, uint64_t entry) {
    const language_instance *self = (const language_instance *)source;
    fc_place place = entry_describe(&self->stack.table, entry);
    if (!self->alone.source.items)
        return place;
    if (text_equal(place.file, self->stack.table.program))
        place.line = line_when_alone(self, place.line);
    place.file = name_when_alone(self, place.file);
    place.name = name_when_alone(self, place.name);
    return place;
}

static stack_source *open_language(const loaded_subject *subject, fc_problem *problem) {
    language_instance *self = keep_zeroed(1, sizeof *self);
    interpreter *opened = &self->interpreter;
    *opened = (interpreter){.language = language_read(subject->family, subject->templates, problem),
                            .target = *subject};
    if (!opened->language || !interpreter_open(opened, problem))
        return NULL;
    self->stack = stack_for(opened);
    self->views = keep_zeroed(opened->views.count, sizeof *self->views);
    const template_section *parked = template_find(&opened->sections, "leaf", "parked");
    self->source = (stack_source){
        .rules = {.same_function = same_function,
                  .same_but_label = same_but_label,
                  .marks_end = true,
                  .is_foreign = is_foreign,
                  .stands_for = stands_for,
                  .complete = complete,
                  .most_entries = opened->language->depth_limit},
        .vocabulary = opened->vocabulary,
        .version = opened->version,
        .memo = opened->target.memo,
        .description = template_get(template_find(&opened->sections, "found", NULL), "description"),
        .follower = template_find(&opened->sections, "follow", NULL) ? &following_of_scripts : NULL,
        .call = run_orders,
        .describe = describe,
        .park = parked ? parking_start : NULL,
        .can_keep_running = template_get(parked, parked_state_names[PARKED_RUNNING]),
        .program = subject->tool ? parking_program : run_write_program,
        .program_fails = subject->tool ? NULL : run_program_fails};
    return &self->source;
}

const source_type language_source = {.families = language_names, .open = open_language};
