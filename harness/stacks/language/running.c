#include "stacks/language/running.h"
#include "stacks/language/seen_frames.h"
#include "support/keep.h"
#include <string.h>

enum { LEAST_LENGTH = 8, TOP_LEVEL = -1 };

static const char *name_of(ptrdiff_t function) {
    return function == TOP_LEVEL ? "(top level)" : keep_format("m%td", function);
}

static const char *call_of(const template_section *plain, size_t function) {
    return keep_block(template_filled(template_get(plain, "code"),
                                      VALUES({"name", name_of((ptrdiff_t)function)})));
}

static uint32_t next_line_of(const text *source) {
    return (uint32_t)template_count_newlines(text_string(source)) + 1;
}

running_program running_write(const interpreter *runtime, size_t depth, const chain_leaf *leaf,
                              text *source) {
    const template_section *plain = runtime->links.items[0];
    const char *define = template_get(plain, "define");
    text_add(source, "%s\n", leaf->heading);
    running_program self = {{LEAST_LENGTH + depth, LEAST_LENGTH + depth / 2 - 1},
                            .first_line = next_line_of(source),
                            (uint32_t)template_count_newlines(define) + 1,
                            (uint32_t)template_line_of(define, "inner") - 1};
    size_t count = self.lengths[0] + self.lengths[1];
    for (size_t i = 0; i < count; i++) {
        bool is_last = i + 1 == self.lengths[0] || i + 1 == count;
        template_fill(source, define,
                      VALUES({"name", name_of((ptrdiff_t)i)},
                             {"inner", is_last ? template_get(runtime->settings, "null")
                                               : call_of(plain, i + 1)}));
        text_add(source, "\n");
    }
    self.top_level_lines[0] =
        next_line_of(source) + (uint32_t)template_line_of(leaf->code, "first") - 1;
    self.top_level_lines[1] =
        next_line_of(source) + (uint32_t)template_line_of(leaf->code, "second") - 1;
    template_fill(
        source, leaf->code,
        VALUES({"first", call_of(plain, 0)}, {"second", call_of(plain, self.lengths[0])}));
    text_add(source, "\n");
    return self;
}

typedef struct {
    ptrdiff_t function;
    uint32_t line;
} position;

typedef FC_LIST(position) position_list;

static ptrdiff_t function_at(const running_program *self, uint32_t line) {
    size_t function = (line - self->first_line) / self->function_lines;
    return line >= self->first_line && function < self->lengths[0] + self->lengths[1]
               ? (ptrdiff_t)function
               : TOP_LEVEL;
}

/* Returns the sample's frames in the program, outermost first, on the heap. */
static position_list positions_of(const running_program *self, const entry_table *table,
                                  const tool_reader *tool, const tool_sample *sample) {
    position_list found = {0};
    for (size_t i = sample->frames.count; i-- > 0;) {
        const sample_frame *frame = &sample->frames.items[i];
        const char *name = seen_frames_generated_name(frame);
        uint32_t line = samples_line(frame);
        if (name)
            PUSH(found, (position){strtol(name + 1, NULL, 10), line});
        else if (frame->text[SAMPLE_LINE] && seen_frames_in_program(tool, table, frame))
            PUSH(found,
                 (position){tool->gives[SAMPLE_FUNCTION] ? TOP_LEVEL : function_at(self, line),
                            line});
    }
    /* Without lines, the top level is not told from frames that are not the program's. */
    if (!tool->gives[SAMPLE_LINE] && sample->frames.count) {
        PUSH(found, (position){0});
        memmove(found.items + 1, found.items, (found.count - 1) * sizeof *found.items);
        found.items[0] = (position){TOP_LEVEL, 0};
    }
    return found;
}

/* Returns the stack that the program can have which is most like the sample, on the heap. A frame
 * that is being entered or left may have no line. */
static position_list nearest_possible(const running_program *self, const position_list *seen) {
    size_t top = seen->count && seen->items[0].function == TOP_LEVEL;
    size_t second = top < seen->count && seen->items[top].function >= (ptrdiff_t)self->lengths[0];
    position_list possible = {0};
    PUSH(possible, (position){TOP_LEVEL, self->top_level_lines[second]});
    for (size_t i = 0; i < fc_min(seen->count - top, self->lengths[second]); i++) {
        size_t function = second * self->lengths[0] + i;
        PUSH(possible,
             (position){(ptrdiff_t)function, self->first_line + self->calling_line +
                                                 (uint32_t)function * self->function_lines});
    }
    position *last = &possible.items[possible.count - 1];
    const position *given = seen->count ? &seen->items[seen->count - 1] : last;
    if (given->function == last->function &&
        (!given->line || function_at(self, given->line) == last->function))
        *last = *given;
    return possible;
}

/* Takes over the list. */
static trace_buffer entries_of(position_list positions, entry_table *table, bool has_lines) {
    trace_buffer entries = {0};
    for (size_t i = positions.count; i-- > 0;)
        PUSH(entries, entry_make(table, table->program, has_lines ? positions.items[i].line : 0,
                                 name_of(positions.items[i].function)));
    free(positions.items);
    return entries;
}

judge_verdict running_judge(const running_program *self, entry_table *table,
                            const tool_reader *tool, parked_answer *said) {
    position_list seen = positions_of(self, table, tool, said->sample);
    trace_buffer expected =
        entries_of(nearest_possible(self, &seen), table, tool->gives[SAMPLE_LINE]);
    trace_buffer actual = entries_of(seen, table, tool->gives[SAMPLE_LINE]);
    said->answer.trace = trace_of(&actual);
    said->answer.is_by_chance = true;
    if (!said->answer.fault)
        said->answer.detail = "The running program never has this stack. The nearest one that it "
                              "can have is shown as expected.";
    judge_by_trace(said->judge, trace_of(&expected));
    judge_verdict verdict = judge_sample(said->judge, &said->answer);
    free(expected.items);
    free(actual.items);
    return verdict;
}
