#include "stacks/compiled/parked_program.h"
#include "stacks/compiled/entries.h"
#include "stacks/compiled/whole.h"
#include "support/keep.h"
#include "support/problem.h"
#include <string.h>

typedef struct {
    parked_stack parked;
    compiled_stack *stack;
    true_frame innermost;
} parked_program;

static reading read_sample(const tool_reader *tool, const tool_sample *sample) {
    reading all = {0};
    FC_EACH (frame, sample->frames) {
        read_frame read = reading_frame(frame->text[SAMPLE_FUNCTION], frame->text[SAMPLE_FILE],
                                        samples_line(frame), true);
        read.has_any_name = !tool->gives[SAMPLE_FUNCTION];
        read.has_any_file = !tool->gives[SAMPLE_FILE];
        read.has_any_line = !tool->gives[SAMPLE_LINE];
        PUSH(all.frames, read);
    }
    return all;
}

/* Returns the number of frames up to and including `parked`, or 0. Those of the C library may lie
 * within it. */
static size_t find_innermost(const parked_program *self, const reading *all) {
    enum { MOST_LIBC_FRAMES = 8 };
    for (size_t i = 0; i < fc_min(all->frames.count, MOST_LIBC_FRAMES); i++) {
        const read_frame *frame = &all->frames.items[i];
        if ((!frame->has_any_name && entries_name_fits(frame, &self->innermost)) ||
            (!frame->has_any_line && entries_location_fits(frame, &self->innermost)))
            return i + 1;
    }
    return 0;
}

/* A compiler may give the jump of a loop no line. */
static bool is_right_innermost(const parked_program *self, const read_frame *frame) {
    return entries_name_fits(frame, &self->innermost) &&
           (!frame->line || entries_location_fits(frame, &self->innermost));
}

/* The judge is shown the innermost frame alone, where the tool failed or got that one wrong. */
static judge_verdict judge_innermost(const parked_program *self, const reading *all, size_t found,
                                     parked_answer *said) {
    const true_frame *truth = &self->innermost;
    read_frame right = reading_frame(truth->function, truth->file, truth->first_line, false);
    uint64_t expected = entries_as_spelled(&right),
             actual = found ? entries_as_spelled(&all->frames.items[found - 1]) : 0;
    said->answer.trace = (fc_trace){found > 0, &actual};
    judge_by_trace(said->judge, (fc_trace){1, &expected});
    return judge_sample(said->judge, &said->answer);
}

static bool judge_outer_frames(const parked_program *self, const reading *all, size_t found,
                               parked_answer *said, judge_verdict *verdict, fc_problem *problem) {
    reading rest = {.frames = {all->frames.items + found, all->frames.count - found}};
    size_t *starts = whole_deal(self->stack, &rest);
    whole_part part = {&rest, starts, said->query, said->answer.index, .skipped = found};
    bool read = whole_report_faults(self->stack, &part, said->judge, problem);
    if (read && part.verdict == JUDGED_RIGHT && *verdict == JUDGED_RIGHT) {
        trace_buffer entries = entries_all_as_spelled(&rest);
        said->answer.trace = trace_of(&entries);
        judge_by_trace(said->judge, said->answer.trace);
        judge_sample(said->judge, &said->answer);
        free(entries.items);
    }
    *verdict = *verdict == JUDGED_RIGHT ? part.verdict : *verdict;
    free(starts);
    return read;
}

/* What goes wrong before the leaf is reported for the windows that begin with the leaf. */
static bool judge_names(parked_stack *parked, parked_answer *said, judge_verdict *verdict,
                        fc_problem *problem) {
    parked_program *self = (parked_program *)parked;
    reading all = read_sample(self->stack->subject->tool, said->sample);
    size_t found = find_innermost(self, &all);
    bool is_lost = !found || !is_right_innermost(self, &all.frames.items[found - 1]);
    *verdict =
        is_lost && !said->query.skip ? judge_innermost(self, &all, found, said) : JUDGED_RIGHT;
    bool fine = !all.frames.count || judge_outer_frames(self, &all, found, said, verdict, problem);
    reading_clear(&all);
    return fine;
}

bool parked_program_run(compiled_stack *stack, parked_visitor *visitor, fc_problem *problem) {
    if (*stack->tools.launcher || stack->tools.keeps == KEEPS_NOTHING)
        return problem_unavailable(problem, "a tool cannot be checked on this build");
    conversation_stop(&stack->host);
    const char *words[] = {keep_format("%s/%s", stack->folder, program_modules[0]),
                           parked_state_names[visitor->state]};
    if (!conversation_start_parked(&stack->host, stack_plan(stack, &(fc_strings){words, 2, 2}),
                                   &stack->subject->activity->child, problem))
        return false;
    const char *line = conversation_receive(&stack->host, CONVERSATION_START_SECONDS);
    if (!line)
        return problem_unavailable(problem, "%s %s before it was parked", words[0],
                                   stack->host.fate);
    uint32_t own_line = (uint32_t)strtoul(line + strcspn(line, "0123456789"), NULL, 10);
    parked_program self = {
        {stack->host.pid, stack->host.pid, .judge = judge_names},
        stack,
        {"parked", stack->program.frames.items[0].file, own_line, .last_line = own_line}};
    return parked_visit(visitor, &self.parked, problem);
}
