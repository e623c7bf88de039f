#include "stacks/native/windows.h"
#include "core/judge/judge.h"
#include "stacks/native/addresses.h"
#include "stacks/native/native_family.h"
#include "support/heap.h"
#include <string.h>

static const fc_query everything = {.count = FC_ALL};

static fc_trace as_trace(const native_addresses *list) {
    return (fc_trace){(ptrdiff_t)list->count, list->items};
}

/* Past the end there is simply nothing. */
static fc_trace slice(fc_trace whole, fc_query query) {
    size_t skip = fc_min(query.skip, (size_t)whole.count);
    return (fc_trace){(ptrdiff_t)fc_min(query.count, (size_t)whole.count - skip),
                      whole.entries + skip};
}

native_windows native_windows_open(native_truth truth, const fc_traits *traits) {
    native_windows windows = {.truth = truth, .traits = traits, .all = native_count_for_all(truth)};
    native_align(truth, traits, (fc_trace){0}, &windows.whole);
    while (truth.entries[windows.before_gap].gap == 0)
        windows.before_gap++;
    windows.trusted = windows.before_gap;
    return windows;
}

void native_windows_close(native_windows *windows) {
    free(windows->whole.items);
    free(windows->full.items);
}

bool native_is_full_query(const native_windows *windows, fc_query query) {
    return query.skip == 0 && query.count >= windows->all;
}

/* Whether the right answer follows from the first `known` entries and the bound on the length. */
static bool is_settled_by(const native_windows *windows, fc_query query, size_t known) {
    return query.count == 0 || query.skip >= windows->all || known == SIZE_MAX ||
           (query.skip <= known && query.count <= known - query.skip);
}

bool native_needs_full_answer(const native_windows *windows, fc_query query, fc_trace answer) {
    return !windows->has_full && !(is_settled_by(windows, query, windows->before_gap) &&
                                   trace_equals(slice(as_trace(&windows->whole), query), answer));
}

static fc_trace full_answer(const native_windows *windows) {
    return windows->full_past_end ? (fc_trace){FC_PAST_END, NULL} : as_trace(&windows->full);
}

void native_take_full_answer(native_windows *windows, fc_trace answer, bool overran) {
    windows->has_full = true;
    windows->full_overran = overran;
    windows->full_past_end = answer.count == FC_PAST_END;
    native_copy_answer(answer, &windows->full);
    native_truth promised = native_promised_part(windows->truth, windows->traits);
    windows->whole_promised = windows->full_promised = SIZE_MAX;
    if (promised.count < windows->truth.count) {
        windows->full_promised = native_align(promised, windows->traits, answer, &windows->whole);
        windows->whole_promised = windows->whole.count;
    }
    native_align(windows->truth, windows->traits, answer, &windows->whole);

    fc_trace whole = as_trace(&windows->whole);
    windows->trusted = !overran && trace_equals(whole, answer)
                           ? SIZE_MAX
                           : fc_max(windows->before_gap, native_agreeing_entries(whole, answer));
}

void native_copy_answer(fc_trace answer, native_addresses *copy) {
    copy->count = answer.count > 0 ? (size_t)answer.count : 0;
    RESERVE(*copy, copy->count + 1);
    if (copy->count > 0)
        memcpy(copy->items, answer.entries, copy->count * sizeof *copy->items);
}

/* An address that is a byte out is wrong, but its frame was found. */
static fc_loss find_loss(const fc_outcome *outcome, size_t skip) {
    enum { PAGE_BYTES = 4096 };
    fc_trace expected = outcome->expected, actual = outcome->actual;
    ptrdiff_t found = 0;
    while (found < expected.count && found < actual.count &&
           native_same_call(expected.entries[found], actual.entries[found]))
        found++;
    if (found == expected.count && found == actual.count)
        return (fc_loss){0};
    size_t passed = fc_min(skip, (size_t)outcome->whole.count) + (size_t)found;
    return (fc_loss){passed + 1, passed ? outcome->whole.entries[passed - 1] % PAGE_BYTES : 0};
}

static fc_outcome compare(const native_windows *windows, fc_query query, fc_trace answer,
                          bool overran) {
    fc_trace whole = as_trace(&windows->whole);
    fc_outcome outcome = {.expected = slice(whole, query), .actual = answer, .whole = whole};
    if (overran) {
        outcome.fault = FC_OVERRUN;
        outcome.detail = "It wrote outside its buffer, or claimed more entries than fit in it.";
    } else if (!trace_equals(outcome.expected, answer)) {
        native_apply_traits(windows->truth, windows->traits, query.skip, &outcome);
        outcome.loss = find_loss(&outcome, query.skip);
    }
    return outcome;
}

/* A fault is named without the excused losses further out, or it would have a different name for
 * each kind of frame that causes them. */
static fc_outcome compare_full(const native_windows *windows) {
    fc_outcome outcome = compare(windows, everything, full_answer(windows), windows->full_overran);
    if (outcome.limit || outcome.fault || windows->full_past_end)
        return outcome;
    fc_trace expected = slice(outcome.expected, (fc_query){.count = windows->whole_promised});
    fc_trace actual = slice(outcome.actual, (fc_query){.count = windows->full_promised});
    if (actual.count > 0 && !trace_equals(expected, actual)) {
        outcome.expected = expected;
        outcome.actual = actual;
    }
    return outcome;
}

bool native_repeats_wrong_answer(const native_windows *windows, fc_query query, fc_trace answer) {
    if (!windows->has_full || windows->trusted == SIZE_MAX || windows->full_past_end)
        return false;
    fc_trace part = slice(as_trace(&windows->full), query);
    /* A walk that ran on past the end was cut off by the buffer, and a window may see further. */
    bool cut_off = windows->full.count >= windows->all;
    return cut_off ? native_agreeing_entries(part, answer) == (size_t)part.count
                   : trace_equals(part, answer);
}

/* Whether the window is wrong in a way that the full answer's fault does not account for. */
static bool has_fault_of_its_own(const native_windows *windows, fc_query query, fc_trace answer) {
    if (native_repeats_wrong_answer(windows, query, answer))
        return false;
    fc_trace expected = slice(as_trace(&windows->whole), query);
    return query.skip < windows->trusted &&
           native_agreeing_entries(expected, answer) < windows->trusted - query.skip;
}

fc_outcome native_judge_window(const native_windows *windows, fc_query query, fc_trace answer,
                               bool overran) {
    if (native_is_full_query(windows, query))
        return compare_full(windows);
    if (overran || is_settled_by(windows, query, windows->trusted) ||
        has_fault_of_its_own(windows, query, answer))
        return compare(windows, query, answer, overran);

    fc_outcome outcome = compare_full(windows);
    outcome.instead = &everything;
    return outcome;
}
