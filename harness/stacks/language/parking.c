#include "stacks/language/parking.h"
#include "platform/linux/descendants.h"
#include "stacks/language/landmarks.h"
#include "stacks/language/programs.h"
#include "stacks/language/run.h"
#include "stacks/language/running.h"
#include "stacks/language/seen_frames.h"
#include "support/heap.h"
#include "support/problem.h"
#include <string.h>

typedef struct {
    parked_stack parked;
    language_instance *instance;
    trace_buffer own; /* The runtime's own backtrace. */
    seen_truth truth;
    running_program running;
} parked_runtime;

static bool owns(parked_stack *parked, const tool_sample *sample) {
    return seen_frames_share_any(&((parked_runtime *)parked)->truth, sample);
}

static void judge_by_landmarks(const parked_runtime *self, judge *judging) {
    const fc_truth_list *landmarks = &self->instance->landmarks;
    judge_by_truth(judging, (fc_truth){landmarks->items, landmarks->count});
}

/* The runtime's own backtrace is the truth only if it shows all that the generator knows. If not,
 * and the tool agrees with it, the fault is the runtime's. */
static bool judge_parked(parked_stack *parked, parked_answer *said, judge_verdict *verdict,
                         fc_problem *problem) {
    (void)problem;
    parked_runtime *self = (parked_runtime *)parked;
    trace_buffer entries = seen_frames_entries(&self->truth, said->sample);
    said->answer.trace = trace_of(&entries);
    judge_by_landmarks(self, said->judge);
    if (judge_take_whole(said->judge, &(fc_answer){.trace = trace_of(&self->own)})) {
        judge_by_trace(said->judge, trace_of(&self->truth.entries));
    } else if (trace_equals(said->answer.trace, trace_of(&self->truth.entries))) {
        said->answer.excuse = fc_fault_name(FC_WRONG_DEBUG_INFO);
        said->answer.detail = "The runtime's own backtrace is wrong in the same way.";
    }
    *verdict = judge_sample(said->judge, &said->answer);
    free(entries.items);
    return true;
}

static bool judge_running(parked_stack *parked, parked_answer *said, judge_verdict *verdict,
                          fc_problem *problem) {
    (void)problem;
    parked_runtime *self = (parked_runtime *)parked;
    *verdict = running_judge(&self->running, &self->instance->stack.table,
                             self->instance->interpreter.target.tool, said);
    return true;
}

static bool await_announcement(parked_runtime *self, conversation *talk, fc_problem *problem) {
    char *line;
    while ((line = conversation_receive(talk, self->instance->interpreter.start_seconds)) &&
           !text_starts_with(line, "parked\t"))
        continue;
    if (!line)
        return problem_unavailable(problem, "the interpreter %s before the stack was built%s%s",
                                   talk->fate, talk->output ? ":\n" : "",
                                   talk->output ? talk->output : "");
    strsep(&line, "\t");
    self->parked.tid = (pid_t)strtol(strsep(&line, "\t"), NULL, 10);
    self->parked.pid = descendants_process_of(self->parked.tid);
    for (const char *written; (written = strsep(&line, "\t"));)
        PUSH(self->own, entry_parse(&self->instance->stack.table, written, conversation_folder()));
    return true;
}

static void write_program(parked_runtime *self, const fc_shape *shape, parked_state state) {
    language_instance *instance = self->instance;
    live_stack *stack = &instance->stack;
    chain_leaf leaf = program_parked_leaf(&instance->interpreter, shape, state);
    chain_free(&stack->program);
    if (state == PARKED_RUNNING) {
        self->running =
            running_write(&instance->interpreter, shape->count, &leaf, &stack->program.source);
        self->parked = (parked_stack){.judge = judge_running};
        return;
    }
    stack->program = chain_build(&instance->interpreter, shape, &leaf);
    landmarks_as_truth(&stack->table, &stack->program.landmarks, false, &instance->landmarks);
    self->parked = (parked_stack){.owns = owns, .judge = judge_parked};
}

static bool has_other_stacks(const stack_source *source, const fc_shape *shape) {
    FC_EACH (link, *shape)
        if (source->vocabulary.kinds[link->kind].starts_stack)
            return true;
    return false;
}

bool parking_start(stack_source *source, const fc_shape *shape, parked_visitor *visitor,
                   fc_problem *problem) {
    language_instance *instance = (language_instance *)source;
    const interpreter *runtime = &instance->interpreter;
    live_stack *stack = &instance->stack;
    parked_runtime self = {.instance = instance};
    write_program(&self, shape, visitor->state);
    descendants_keep(); /* The interpreter may be a script that starts the real one. */
    conversation talk = {0};
    bool fine =
        conversation_write_file(stack->table.program, stack->program.source.items, problem) &&
        conversation_start_parked(&talk, command_plan(runtime, "alone"),
                                  &runtime->target.activity->child, problem) &&
        await_announcement(&self, &talk, problem);
    self.truth = seen_frames_truth(runtime, &stack->table, trace_of(&self.own),
                                   has_other_stacks(source, shape));
    self.parked.shutdown_seconds = 0.05;
    fine = fine && parked_visit(visitor, &self.parked, problem);
    conversation_stop(&talk);
    descendants_end_all_but(&(process_list){0});
    free(self.own.items);
    free(self.truth.entries.items);
    return fine;
}

const char *parking_program(stack_source *source, const fc_shape *shape,
                            const source_calls *calls) {
    (void)shape, (void)calls;
    return ((language_instance *)source)->stack.program.source.items;
}
