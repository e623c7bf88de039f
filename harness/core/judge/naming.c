#include "core/judge/naming.h"

static bool all_alike(const entry_rules *rules, __typeof__(rules->same_function) alike, fc_trace a,
                      fc_trace b) {
    if (!alike || a.count != b.count)
        return false;
    for (ptrdiff_t i = 0; i < a.count; i++)
        if (a.entries[i] != b.entries[i] && !alike(rules, a.entries[i], b.entries[i]))
            return false;
    return true;
}

static bool is_slice_at_another_skip(fc_trace part, fc_trace whole, size_t skip) {
    ptrdiff_t found = trace_find(part, whole, 0);
    return found >= 0 && ((size_t)found != skip || trace_find(part, whole, found + 1) >= 0);
}

static size_t occurrences(fc_trace trace, uint64_t entry) {
    size_t found = 0;
    for (ptrdiff_t i = 0; i < trace.count; i++)
        found += trace.entries[i] == entry;
    return found;
}

/* Whether a true frame near the first difference is reported more often than the stack holds it. */
static bool repeats_a_frame(fc_trace expected, fc_trace actual, fc_trace whole) {
    enum { NEAR = 8 };
    ptrdiff_t first = (ptrdiff_t)trace_agreeing(expected, actual);
    for (ptrdiff_t i = first; i < actual.count && i < first + NEAR; i++) {
        size_t truly = occurrences(whole, actual.entries[i]);
        if (truly > 0 && occurrences(actual, actual.entries[i]) > truly)
            return true;
    }
    return false;
}

static bool is_subsequence(fc_trace part, fc_trace of) {
    ptrdiff_t matched = 0;
    for (ptrdiff_t i = 0; i < of.count && matched < part.count; i++)
        matched += of.entries[i] == part.entries[matched];
    return matched == part.count;
}

fc_fault naming_fault(const entry_rules *rules, fc_trace expected, fc_trace actual, fc_trace whole,
                      size_t skip) {
    if (trace_equals(expected, actual))
        return FC_NO_FAULT;
    if (expected.count < 0 || actual.count < 0)
        return FC_WRONG_END;
    if (all_alike(rules, rules->same_function, expected, actual))
        return FC_WRONG_LOCATION;
    if (all_alike(rules, rules->same_but_label, expected, actual))
        return FC_WRONG_NAME;
    if (actual.count > 0 && trace_is_prefix(actual, expected))
        return FC_TRUNCATED;
    if (actual.count > 0 && is_slice_at_another_skip(actual, whole, skip))
        return FC_WRONG_START;
    if (repeats_a_frame(expected, actual, whole.count > 0 ? whole : expected))
        return FC_DUPLICATE_FRAME;
    if (is_subsequence(actual, expected))
        return FC_MISSING_FRAME;
    return is_subsequence(expected, actual) ? FC_EXTRA_FRAME : FC_WRONG_FRAME;
}

static naming_difference difference_at(const entry_rules *rules, fc_trace expected, fc_trace actual,
                                       size_t at, size_t given) {
    enum { LOOK_AHEAD = 8 };
    size_t wanted_left = trace_length(expected) - at, given_left = trace_length(actual) - given;
    const uint64_t *wanted = expected.entries, *got = actual.entries;
    if (wanted_left && given_left && rules->same_function(rules, wanted[at], got[given]))
        return (naming_difference){at, given, 1, 1, FC_WRONG_LOCATION};
    if (wanted_left && given_left && rules->same_but_label &&
        rules->same_but_label(rules, wanted[at], got[given]))
        return (naming_difference){at, given, 1, 1, FC_WRONG_NAME};
    for (size_t both = 1; both <= LOOK_AHEAD; both++)
        for (size_t extra = 0, lost = both; extra <= both; extra++, lost--)
            if (lost < wanted_left && extra < given_left && wanted[at + lost] == got[given + extra])
                return (naming_difference){at, given, lost, extra, FC_WRONG_FRAME};
    return (naming_difference){at, given, wanted_left, given_left, FC_WRONG_FRAME};
}

bool naming_next_difference(const entry_rules *rules, fc_trace expected, fc_trace actual,
                            naming_difference *found) {
    size_t at = found->expected_at + found->lost, given = found->actual_at + found->extra;
    size_t agreeing =
        trace_agreeing(trace_window(expected, at, FC_ALL), trace_window(actual, given, FC_ALL));
    *found = difference_at(rules, expected, actual, at + agreeing, given + agreeing);
    return found->lost || found->extra;
}

void naming_extend_reach(fc_extent *extent, size_t first, size_t count, size_t length) {
    size_t central = fc_min(fc_max(first, length / 2), first + count - 1);
    size_t reach = central < length ? fc_min(central + 1, length - central) : 1;
    extent->reach = (uint32_t)fc_max(extent->reach, reach);
}

/* An extra entry counts against the true frame that follows it. */
void naming_measure(const entry_rules *rules, fc_trace expected, fc_trace actual, bool is_whole,
                    size_t promised, fc_extent *extent) {
    size_t length = trace_length(expected), wrong = 0;
    for (naming_difference each = {0}; naming_next_difference(rules, expected, actual, &each);) {
        if (fc_max(each.expected_at, each.actual_at) >= promised)
            break;
        wrong += fc_max(each.lost, 1);
        if (is_whole)
            naming_extend_reach(extent, each.expected_at, fc_max(each.lost, 1), length);
    }
    extent->frames = (fc_frame_counts){(uint32_t)(length - fc_min(length, wrong)), (uint32_t)wrong};
}
