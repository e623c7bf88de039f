#include "methods/shared/answers.h"
#include "framecheck/figures.h"
#include "stacks/guard.h"
#include "stacks/native/addresses.h"
#include "support/heap.h"
#include <string.h>

extern const fc_family native_family;

static const fc_query everything = {.count = FC_ALL};

static bool is_news(answer_sheet *sheet, judgement verdict) {
    uint32_t *told = &sheet->told[verdict.limit != NULL], before = *told;
    /* What a trait excuses takes every form, and one example is enough. */
    *told |= verdict.limit ? 1 : (uint32_t)1 << verdict.fault;
    return *told != before;
}

static void tell(answer_sheet *sheet, fc_outcome outcome) {
    outcome.index = sheet->request->index;
    sheet->request->driver->answered(sheet->request->driver, &outcome);
}

/* A copy on the heap in which interrupted instructions will not be named as return addresses. */
static uint64_t *with_instructions_marked(native_truth truth, fc_trace trace) {
    uint64_t *entries = heap_zeroed((size_t)trace.count + 1, sizeof *entries);
    for (ptrdiff_t i = 0; i < trace.count; i++) {
        entries[i] = trace.entries[i];
        for (const native_entry *known = truth.entries; known < truth.entries + truth.count;
             known++)
            if (known->flags & NATIVE_INTERRUPTED && known->address == entries[i])
                entries[i] |= NATIVE_INSTRUCTION_MARK;
    }
    return entries;
}

static void tell_difference(answer_sheet *sheet, native_truth truth, fc_outcome outcome) {
    uint64_t *expected = with_instructions_marked(truth, outcome.expected);
    uint64_t *actual = with_instructions_marked(truth, outcome.actual);
    outcome.expected.entries = outcome.whole.entries = expected;
    outcome.actual.entries = actual;
    tell(sheet, outcome);
    free(expected);
    free(actual);
}

static judgement compare(answer_sheet *sheet, native_truth truth, fc_outcome *outcome) {
    const fc_traits *traits = &sheet->request->subject->traits;
    native_align(truth, traits, outcome->actual, &sheet->expected);
    outcome->expected = outcome->whole =
        (fc_trace){(ptrdiff_t)sheet->expected.count, sheet->expected.items};
    outcome->limit = outcome->hint = NULL;
    if (trace_equals(outcome->expected, outcome->actual))
        return (judgement){FC_NO_FAULT, NULL};
    native_apply_traits(truth, traits, 0, outcome);
    return judge_outcome(&native_family, traits, everything, outcome);
}

/* Following frame pointers passes over an interrupted instruction and goes on, so the trait excuses
 * that entry and not whatever else is lost beyond it. */
static judgement compare_within_traits(answer_sheet *sheet, native_truth truth,
                                       fc_outcome *outcome) {
    judgement verdict = compare(sheet, truth, outcome);
    if (!verdict.fault || !sheet->request->subject->traits.needs_frame_pointers)
        return verdict;
    entry_list lenient = truth_behind(NULL, 0, truth);
    FC_EACH (entry, lenient)
        if (entry->flags & NATIVE_PASSED_OVER)
            *entry = (native_entry){entry->address, .gap = 1, .flags = NATIVE_OPTIONAL};
    verdict = compare(sheet, (native_truth){lenient.items, lenient.count}, outcome);
    free(lenient.items);
    return verdict.fault ? verdict : compare(sheet, truth, outcome);
}

judgement sheet_judge_window(answer_sheet *sheet, fc_trace whole, fc_query query, fc_trace window,
                             const char *detail) {
    fc_outcome outcome = {
        .expected = trace_window(whole, fc_min(query.skip, (size_t)whole.count), query.count),
        .actual = window,
        .whole = whole,
        .detail = detail};
    judgement verdict =
        judge_outcome(&native_family, &sheet->request->subject->traits, query, &outcome);
    if (verdict.fault && is_news(sheet, verdict))
        tell(sheet, outcome);
    return verdict;
}

static judgement judge_pair(answer_sheet *sheet, native_truth truth, const capture_pair *answers,
                            const char *detail) {
    if (answers->overran) {
        sheet_fault(sheet, FC_OVERRUN, detail);
        return (judgement){FC_OVERRUN, NULL};
    }
    bool whole_only = asks_for_everything(sheet->request);
    fc_outcome outcome = {
        .actual = answers->whole, .detail = detail, .instead = whole_only ? NULL : &everything};
    judgement verdict = compare_within_traits(sheet, truth, &outcome);
    if (verdict.fault && is_news(sheet, verdict))
        tell_difference(sheet, truth, outcome);
    if (verdict.fault || whole_only)
        return verdict;
    return sheet_judge_window(sheet, answers->whole, sheet->request->query, answers->window,
                              detail);
}

judgement sheet_judge(answer_sheet *sheet, native_truth truth, const capture_pair *answers,
                      const char *detail) {
    judgement verdict = judge_pair(sheet, truth, answers, detail);
    sheet->captures++;
    sheet->right += !verdict.fault;
    sheet->excused += verdict.limit != NULL;
    return verdict;
}

void sheet_fault(answer_sheet *sheet, fc_fault fault, const char *detail) {
    if (is_news(sheet, (judgement){fault, NULL}))
        tell(sheet, (fc_outcome){.fault = fault, .detail = detail});
}

void sheet_add_score(answer_sheet *sheet, const char *about) {
    if (!sheet->captures)
        return;
    PUSH(sheet->figures,
         (fc_figure){.name = FC_CAPTURES, .about = about, .value = sheet->captures});
    PUSH(sheet->figures, (fc_figure){.name = FC_RIGHT, .about = about, .value = sheet->right});
    PUSH(sheet->figures, (fc_figure){.name = FC_EXCUSED, .about = about, .value = sheet->excused});
    sheet->captures = sheet->right = sheet->excused = 0;
}

void sheet_hand_in(answer_sheet *sheet) {
    fc_driver *driver = sheet->request->driver;
    if (!sheet->told[0] && !sheet->told[1])
        tell(sheet, (fc_outcome){0});
    FC_EACH (figure, sheet->figures)
        if (driver->measured)
            driver->measured(driver, sheet->request->index, figure);
    free(sheet->figures.items);
    free(sheet->expected.items);
}

entry_list truth_behind(const native_entry *inner, size_t count, native_truth outer) {
    entry_list entries = {0};
    for (size_t i = 0; i < count + outer.count; i++)
        PUSH(entries, i < count ? inner[i] : outer.entries[i - count]);
    return entries;
}

/* Larger numbers would bring the same answer, and cost a larger buffer at every instruction. */
native_call call_within(const native_subject *subject, size_t all, fc_query query) {
    return native_arguments(
        subject, all,
        (fc_query){.skip = fc_min(query.skip, all), .count = fc_min(query.count, all)});
}

bool keep_answer(const native_subject *subject, const native_call *call, uint64_t **room,
                 fc_trace *answer) {
    bool contained = native_answer(subject, call, answer);
    answer->count = answer->count == FC_PAST_END ? 0 : answer->count;
    answer->entries = memcpy(*room, answer->entries, (size_t)answer->count * sizeof **room);
    *room += answer->count;
    return contained;
}

capture_pair capture_guarded(const native_request *request, const ucontext_t *at, size_t all,
                             uint64_t **room) {
    const native_subject *subject = request->subject;
    capture_pair answers = {0};
    /* Volatile, so that the compiler cannot give each call a site of its own. */
    for (volatile int window = 0; window <= !asks_for_everything(request); window++) {
        native_call call = call_within(subject, all, window ? request->query : everything);
        call.out = (void **)guard_prepare(native_room(subject, &call));
        fc_enter_subject(request->driver->activity, request->index);
        call.result = call_subject(subject, at, call.out, call.skip, call.count);
        fc_leave_subject(request->driver->activity);
        answers.overran |=
            !keep_answer(subject, &call, room, window ? &answers.window : &answers.whole);
    }
    return answers;
}
