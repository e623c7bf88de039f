/* The step method: have the tracer stop before each instruction of some code, and capture there. */
#include "framecheck/figures.h"
#include "methods/shared/score.h"
#include "methods/step/library_calls.h"
#include "methods/step/packed_traces.h"
#include "platform/context.h"
#include "platform/linux/pages.h"
#include "support/keep.h"
#include "support/problem.h"
#include "support/text.h"
#include "tables/audit.h"
#include "tables/rows.h"

/* The record of a stepped run. It is filled between instructions, where nothing may be allocated,
 * and judged afterwards, when it is known which frames came to have a frame pointer. */

typedef enum { FROM_CONTEXT, FROM_HANDLER, ROUTES } capture_route;

enum {
    /* Between the subject and the interrupted instruction: ours, and the signal trampoline. */
    MOST_HANDLER_FRAMES = 8,
    /* Asked for beyond the known frames, so that one too many shows. */
    SPARE_ENTRIES = 8
};

/* Frames are never removed, so the stack of any step can still be read at the end. */
typedef struct logged_frame logged_frame;
struct logged_frame {
    const logged_frame *caller; /* Null for the outermost that is known. */
    uint64_t address;
    bool is_signal;         /* `address` is the instruction that a signal interrupted. */
    bool set_frame_pointer; /* At some step, the frame pointer led to this address. */
    bool switched_stacks;   /* See TRACER_SWITCHED. */
};

typedef struct {
    uint64_t pc, trampoline;
    const logged_frame *top; /* Null if none is known. */
    audit_result tables;
    /* The entries are packed. The whole has null entries if the route was not taken. */
    capture_pair answers[ROUTES];
} logged_step;

typedef struct {
    logged_step *steps;
    size_t count;
    trace_series wholes[ROUTES], windows[ROUTES];
} step_log;

/* Tells whether the tables would lead a reader to rubbish from the step's own instruction. */
static inline bool step_is_misleading(const logged_step *step) {
    return step->top ? step->tables.fault == FC_WRONG_TABLE && step->tables.blamed == 0
                     : step->tables.goes_astray;
}

/* The flags of an instruction that is reached through a signal frame. */
enum { INTERRUPTED_BY_SIGNAL = FC_INTERRUPTED | FC_NO_FRAME_POINTER | FC_PASSED_OVER };

static const char *const route_names[ROUTES] = {"from the context", "from the handler"};

static const char *const details[ROUTES] = {
    "Through framecheck_capture_at, with the thread stopped at entry 0.",
    "From the handler of a signal that arrived at the entry shown with an offset."};

/* Some of the worker's own frames lack a table on purpose, to see what a subject does then. */
static unsigned table_flags(uint64_t code) {
    const located_row *found = rows_locate(code);
    if (found && found->row.state != ROW_ABSENT)
        return 0;
    bool is_meant = !found || !found->image || native_lacks_table(code);
    return FC_NO_UNWIND_TABLE | (is_meant ? 0 : FC_MISSING_TABLE);
}

/* `code` is an address in the function whose frame it is. */
static fc_truth_entry entry_for(const logged_frame *frame, uint64_t code) {
    if (frame->is_signal)
        return (fc_truth_entry){frame->address, .flags = INTERRUPTED_BY_SIGNAL};
    fc_truth_entry entry = {frame->address,
                            .flags = (frame->set_frame_pointer ? 0 : FC_NO_FRAME_POINTER) |
                                     table_flags(code)};
    if (frame->caller && frame->caller->is_signal) { /* The signal trampoline. */
        entry.gap = 1;
        entry.flags |= FC_OPTIONAL;
    }
    return entry;
}

static fc_truth truth_at(const logged_step *step, capture_route route, fc_truth_list *entries) {
    entries->count = 0;
    if (route == FROM_HANDLER) {
        PUSH(*entries, (fc_truth_entry){.gap = MOST_HANDLER_FRAMES});
        PUSH(*entries, (fc_truth_entry){step->trampoline, .gap = 1, .flags = FC_OPTIONAL});
    }
    size_t first = entries->count;
    PUSH(*entries, (fc_truth_entry){step->pc, .flags = route == FROM_HANDLER ? INTERRUPTED_BY_SIGNAL
                                                                             : FC_INTERRUPTED});
    uint64_t code = step->pc;
    for (const logged_frame *frame = step->top; frame; frame = frame->caller) {
        PUSH(*entries, entry_for(frame, code));
        code = frame->address - !frame->is_signal;
    }
    PUSH(*entries, (fc_truth_entry){.gap = MOST_HANDLER_FRAMES + SPARE_ENTRIES,
                                    .flags = step->tables.goes_astray ? FC_WRONG_TABLE_BEFORE : 0});
    if (step->tables.fault == FC_WRONG_TABLE)
        entries->items[first + step->tables.lost].flags |= FC_WRONG_TABLE_BEFORE;
    return (fc_truth){entries->items, entries->count};
}

static const char *describe_tables(const logged_step *step) {
    char words[256] =
        "The table leads past the outermost frame, in a circle or to what is not code.";
    if (step->tables.fault)
        evidence_describe(&step->tables.evidence, words, sizeof words);
    return keep_string(words);
}

/* Reports the first step at which the subject was spared a wrong table. */
static void report_misleading(query_score *score, const step_log *log) {
    for (const logged_step *step = log->steps; step < log->steps + log->count; step++) {
        if (step->answers[FROM_HANDLER].whole.trace.entries ||
            step->answers[FROM_CONTEXT].whole.trace.entries ||
            (step->top && step->top->switched_stacks))
            continue;
        fc_truth_list entries = {0};
        trace_buffer addresses = {0};
        fc_truth truth = truth_at(step, FROM_CONTEXT, &entries);
        for (size_t i = 0; i + 1 < truth.count; i++)
            PUSH(addresses, truth.entries[i].word);
        judge_observed(score->request->judge,
                       &(fc_outcome){score->request->index, FC_WRONG_TABLE,
                                     fc_fault_name(FC_WRONG_TABLE), trace_of(&addresses),
                                     .truth = truth, .detail = describe_tables(step)});
        free(entries.items);
        free(addresses.items);
        return;
    }
}

static void count_wrong_at(query_score *score, const char *about, fc_fault fault, uint64_t entry,
                           bool is_instruction) {
    const stack_source *source = score->request->source;
    fc_place place = source->describe(source, entry);
    place.is_instruction = is_instruction;
    FC_EACH (figure, score->figures) {
        const fc_place *known = figure->where.items;
        if (known && figure->about == about && text_equal(figure->fault, fc_fault_name(fault)) &&
            known->offset == place.offset && text_equal(known->module, place.module) &&
            text_equal(known->name, place.name)) {
            figure->value++;
            return;
        }
    }
    fc_figure figure = {
        .name = FC_WRONG_AT, .about = about, .fault = fc_fault_name(fault), .value = 1};
    place.name = keep_string(place.name);
    KEEP_PUSH(figure.where, place);
    PUSH(score->figures, figure);
}

static bool holds(fc_trace trace, uint64_t entry) {
    for (ptrdiff_t i = 0; i < trace.count; i++)
        if (entry - trace.entries[i] <= 1) /* One less is a call site. */
            return true;
    return false;
}

/* The last entry that is right is in the function that the subject failed to unwind. But if it has
 * got past that one before, the interrupted instruction is what is new, and this returns 0. */
static uint64_t blamed_caller(const fc_outcome *outcome, uint64_t pc, fc_trace last_right) {
    fc_trace expected = outcome->expected;
    ptrdiff_t last = (ptrdiff_t)trace_agreeing(expected, outcome->actual) - 1;
    bool further_out = holds((fc_trace){last, expected.entries}, pc) && last + 1 < expected.count;
    last_right.count--; /* It got as far as that entry, and not past it. */
    return further_out && !holds(last_right, expected.entries[last]) ? expected.entries[last] : 0;
}

static size_t wrong_percent(const query_score *score) {
    size_t wrong = score->captures - score->right - score->excused;
    return wrong ? (100 * wrong + score->captures - 1) / score->captures : 0;
}

static void judge_route(query_score *score, step_log *log, capture_route route) {
    fc_truth_list entries = {0};
    trace_buffer last_right = {0};
    for (const logged_step *step = log->steps; step < log->steps + log->count; step++) {
        capture_pair answers = step->answers[route];
        if (!answers.whole.trace.entries)
            continue;
        answers.whole.trace = packed_unpack(&log->wholes[route], answers.whole.trace);
        answers.window.trace = packed_unpack(&log->windows[route], answers.window.trace);
        if (step->top && step->top->switched_stacks)
            continue;
        fc_outcome outcome =
            score_pair(score, truth_at(step, route, &entries), answers, details[route]);
        if (!outcome.fault)
            trace_copy(answers.whole.trace, &last_right);
        if (!outcome.fault || outcome.limit)
            continue;
        bool lost_its_way = fc_fault_is(outcome.fault, FC_CLASS_WRONG_ANSWER) &&
                            (outcome.about_whole || captures_whole_only(score->request));
        uint64_t caller =
            lost_its_way ? blamed_caller(&outcome, step->pc, trace_of(&last_right)) : 0;
        count_wrong_at(score, route_names[route], outcome.fault, caller ? caller : step->pc,
                       !caller);
    }
    free(entries.items);
    free(last_right.items);
    score->extent.right += (uint32_t)score->right;
    score->extent.wrong += (uint32_t)(score->captures - score->right);
    score->extent.wrong_percent =
        (uint16_t)fc_max(score->extent.wrong_percent, wrong_percent(score));
    score_add_figures(score, route_names[route]);
}

/* Judges every capture, and adds the share that is right and the instructions that are not. */
static void step_log_judge(query_score *score, step_log *log) {
    report_misleading(score, log);
    for (capture_route route = 0; route < ROUTES; route++)
        judge_route(score, log, route);
}

enum { MOST_STEPS = 1 << 19, MOST_LOGGED_ENTRIES = 1 << 25, LONGEST_ANSWER = 1 << 17 };

static struct {
    logged_step *steps;
    logged_frame *frames;
    uint64_t *entries, *answers, *series;
} memory;

static struct {
    const method_request *request;
    step_log log;
    size_t frame_count;
    uint64_t *room; /* For the entries that are logged. */
    bool is_full;
} run;

static unsigned stop_everywhere(const tracer_code *code, uint64_t address, uint64_t end,
                                bool is_recheck) {
    (void)code, (void)address, (void)end, (void)is_recheck;
    return TRACER_BEFORE;
}

static void frame_ended(const tracer_frame *frame, tracer_ending how, const ucontext_t *at) {
    (void)at;
    ((logged_frame *)frame->mark)->switched_stacks = how == TRACER_SWITCHED;
}

static void complain(const char *what) {
    problem_exit(FC_EXIT_UNSURE, "the stepped code %s", what);
}

/* Each of the tracer's frames is marked with its copy in the log. */
static logged_frame *log_frames(const tracer_stop *stop) {
    tracer_frame *end = stop->frames + stop->frame_count, *next = end;
    while (next > stop->frames && !next[-1].mark)
        next--;
    for (; next < end; next++) {
        logged_frame *made = &memory.frames[run.frame_count++];
        *made = (logged_frame){next > stop->frames ? (logged_frame *)next[-1].mark : NULL,
                               next->address, .is_signal = next->interrupted_sp};
        next->mark = (uint64_t)made;
    }
    return stop->frame_count ? (logged_frame *)end[-1].mark : NULL;
}

/* Comparing the saved address, not the slot, also recognises a realigned frame's copy of it. */
static bool has_frame_pointer(const tracer_frame *top, const ucontext_t *at) {
    enum { FURTHEST = 1 << 16 };
    uint64_t fp = context_fp(at), saved = 0;
    return !top->interrupted_sp && context_sp(at) <= fp && fp < top->slot &&
           top->slot - fp < FURTHEST && tracer_read(fp + sizeof fp, &saved, sizeof saved) &&
           registers_bare_address(saved) == top->address;
}

static void capture(logged_step *step, capture_route route, const ucontext_t *at, size_t count) {
    uint64_t *room = memory.answers;
    capture_pair *taken = &step->answers[route];
    *taken = captures_take(run.request, at, count, &room);
    taken->whole.trace = packed_pack(&run.log.wholes[route], taken->whole.trace, &run.room);
    taken->window.trace = packed_pack(&run.log.windows[route], taken->window.trace, &run.room);
}

static bool has_room(size_t count) {
    size_t most_entries = 2 * ROUTES * (count + PACKED_HEADER_WORDS);
    return run.log.count < MOST_STEPS && run.frame_count + count < MOST_STEPS &&
           count <= LONGEST_ANSWER &&
           (size_t)(run.room - memory.entries) + most_entries <= MOST_LOGGED_ENTRIES;
}

static bool on_step(const tracer_stop *stop) {
    size_t count = 1 + stop->frame_count + SPARE_ENTRIES;
    run.is_full |= !has_room(count + MOST_HANDLER_FRAMES);
    if (run.is_full)
        return false;
    logged_frame *top = log_frames(stop);
    audited_stack stack = audit_stack_at(stop, SIZE_MAX);
    if (stack.frame_count < stop->frame_count) /* Some frame is not where it was put. */
        return true;
    if (top)
        top->set_frame_pointer |= has_frame_pointer(audit_frame(&stack, 1), stop->at);
    logged_step *step = &run.log.steps[run.log.count++];
    *step = (logged_step){context_pc(stop->at), context_trampoline(stop->at), top,
                          .tables = audit_tables(&stack, 0)};
    /* A crash would end the worker, and be laid on the subject. */
    if (step_is_misleading(step) && traits_read_tables(&run.request->subject->traits))
        return true;
    if (run.request->subject->exports.capture_at)
        capture(step, FROM_CONTEXT, stop->at, count);
    if (!run.request->subject->exports.takes_only_contexts)
        capture(step, FROM_HANDLER, NULL, count + MOST_HANDLER_FRAMES);
    return true;
}

static void step_from_root(native_visitor *visitor, bool entering) {
    static const tracer_client client = {.wants = stop_everywhere,
                                         .visit = on_step,
                                         .frame_ended = frame_ended,
                                         .complain = complain,
                                         .trusts_stacks = true};
    (void)visitor;
    if (entering)
        tracer_start(&client, (tracer_signals){0});
    else
        tracer_stop_following();
}

static bool make_no_call(native_visitor *visitor, fc_truth truth, native_call *call) {
    (void)visitor, (void)truth, (void)call;
    return false;
}

static bool step_library_calls(native_visitor *visitor, fc_truth truth, native_call *call) {
    (void)truth, (void)call;
    step_from_root(visitor, true);
    library_calls_make();
    step_from_root(visitor, false);
    return false;
}

static void *reserve(size_t count, size_t size) {
    return pages_fenced(count * size, PAGES_GRAIN);
}

static void begin_run(const method_request *request) {
    if (!memory.steps)
        memory = (__typeof__(memory)){reserve(MOST_STEPS, sizeof *memory.steps),
                                      reserve(MOST_STEPS, sizeof *memory.frames),
                                      reserve(MOST_LOGGED_ENTRIES, sizeof(uint64_t)),
                                      reserve(2 * LONGEST_ANSWER, sizeof(uint64_t)),
                                      reserve(4 * ROUTES * LONGEST_ANSWER, sizeof(uint64_t))};
    run = (__typeof__(run)){request, {.steps = memory.steps}, .room = memory.entries};
    uint64_t *next = memory.series;
    for (capture_route route = 0; route < ROUTES; route++, next += 4 * LONGEST_ANSWER) {
        run.log.wholes[route] = (trace_series){next, .spare = next + LONGEST_ANSWER};
        run.log.windows[route] =
            (trace_series){next + 2 * LONGEST_ANSWER, .spare = next + 3 * LONGEST_ANSWER};
    }
}

static bool run_stepped(const method_request *request, native_visitor visitor,
                        fc_problem *problem) {
    begin_run(request);
    if (!captures_build(request, request->shape, &visitor, problem))
        return false;
    if (run.is_full)
        return problem_refuse(problem,
                              "stepping is limited to %d instructions and %d changed addresses",
                              MOST_STEPS, MOST_LOGGED_ENTRIES);
    query_score score = {.request = request};
    step_log_judge(&score, &run.log);
    score_finish(&score);
    return true;
}

static bool ask_every_instruction(const method_request *request, fc_problem *problem) {
    if (!request->source->machine->can_be_stepped(request->shape))
        return true;
    /* A rehearsal binds the frames' PLT stubs, or a fault in the loader would be put down to each
     * kind that calls libc. */
    return captures_build(request, request->shape, &(native_visitor){.next_call = make_no_call},
                          problem) &&
           run_stepped(request,
                       (native_visitor){.next_call = make_no_call, .at_root = step_from_root},
                       problem);
}

static bool ask_every_library_instruction(const method_request *request, fc_problem *problem) {
    if (request->shape->count)
        return true;
    return run_stepped(request, (native_visitor){.next_call = step_library_calls}, problem);
}

static const char *unavailable(const loaded_subject *subject) {
    (void)subject;
    return tracer_unavailable();
}

static const method_variant variants[] = {
    {{"every-instruction",
      .own = {.windows = 1, .shallow_windows = 12, .deepest = 3, .each_variant = true}},
     .ask = ask_every_instruction},
    {{"every-instruction-libc", .own = {.windows = 1}}, .ask = ask_every_library_instruction},
};

const method_type step_method = {CAPTURES_METHOD("step", "every-instruction"),
                                 .unavailable = unavailable, .variants = variants,
                                 .variant_count = FC_COUNT(variants)};
