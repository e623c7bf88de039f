#include "core/judge/judge.h"
#include <string.h>

fc_trace trace_window(fc_trace whole, size_t skip, size_t count) {
    if (whole.count < 0 || skip > (size_t)whole.count)
        return (fc_trace){FC_PAST_END, whole.entries};
    return (fc_trace){(ptrdiff_t)fc_min(count, (size_t)whole.count - skip),
                      skip ? whole.entries + skip : whole.entries};
}

static bool same_entries(const uint64_t *a, const uint64_t *b, ptrdiff_t count) {
    return count <= 0 || memcmp(a, b, (size_t)count * sizeof *a) == 0;
}

static bool is_prefix(fc_trace part, fc_trace of) {
    return part.count <= of.count && same_entries(part.entries, of.entries, part.count);
}

bool trace_equals(fc_trace a, fc_trace b) {
    return a.count == b.count && is_prefix(a, b);
}

static bool only_lines_differ(fc_trace a, fc_trace b, bool (*same_function)(uint64_t, uint64_t)) {
    if (!same_function || a.count != b.count)
        return false;
    for (ptrdiff_t i = 0; i < a.count; i++)
        if (a.entries[i] != b.entries[i] && !same_function(a.entries[i], b.entries[i]))
            return false;
    return true;
}

/* Where `part` next stands in `whole` at or after `from`, or -1. */
static ptrdiff_t find_slice(fc_trace part, fc_trace whole, ptrdiff_t from) {
    /* memmem is slow to start, but stays linear where recursion makes many places look alike. */
    enum { MOST_NEAR_MISSES = 8 };
    size_t bytes = (size_t)part.count * sizeof *part.entries;
    for (size_t near_misses = 0; from + part.count <= whole.count; from++) {
        if (near_misses > MOST_NEAR_MISSES) {
            const char *found =
                memmem(whole.entries + from, (size_t)(whole.count - from) * sizeof *part.entries,
                       part.entries, bytes);
            if (!found)
                break;
            from = (found - (const char *)whole.entries) / (ptrdiff_t)sizeof *part.entries;
        }
        if (whole.entries[from] != part.entries[0])
            continue;
        if (memcmp(whole.entries + from, part.entries, bytes) == 0)
            return from;
        near_misses++;
    }
    return -1;
}

bool trace_is_slice(fc_trace part, fc_trace whole) {
    return part.count <= 0 || find_slice(part, whole, 0) >= 0;
}

static bool is_slice_at_another_skip(fc_trace part, fc_trace whole, size_t skip) {
    ptrdiff_t found = find_slice(part, whole, 0);
    return found >= 0 && ((size_t)found != skip || find_slice(part, whole, found + 1) >= 0);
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
    ptrdiff_t first = 0;
    while (first < expected.count && first < actual.count &&
           expected.entries[first] == actual.entries[first])
        first++;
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

fc_fault judge_traces(fc_trace expected, fc_trace actual, fc_trace whole, size_t skip,
                      bool (*same_function)(uint64_t, uint64_t)) {
    if (trace_equals(expected, actual))
        return FC_NO_FAULT;
    if (expected.count < 0 || actual.count < 0)
        return FC_WRONG_END;
    if (only_lines_differ(expected, actual, same_function))
        return FC_WRONG_LOCATION;
    if (actual.count > 0 && is_prefix(actual, expected))
        return FC_TRUNCATED;
    if (actual.count > 0 && is_slice_at_another_skip(actual, whole, skip))
        return FC_WRONG_START;
    if (repeats_a_frame(expected, actual, whole.count > 0 ? whole : expected))
        return FC_DUPLICATE_FRAME;
    if (is_subsequence(actual, expected))
        return FC_MISSING_FRAME;
    return is_subsequence(expected, actual) ? FC_EXTRA_FRAME : FC_WRONG_FRAME;
}

/* Whether the answer is right for the innermost `max_depth` frames and merely stops after them. */
static bool stops_at_max_depth(size_t max_depth, size_t skip, const fc_outcome *outcome) {
    if (!max_depth || outcome->expected.count < 0)
        return false;
    if (outcome->actual.count < 0)
        return skip > max_depth;
    size_t promised = skip < max_depth ? max_depth - skip : 0;
    return is_prefix(outcome->actual, outcome->expected) &&
           (size_t)outcome->actual.count >= promised;
}

judgement judge_outcome(const fc_family *family, const fc_traits *traits, fc_query query,
                        const fc_outcome *outcome) {
    if (outcome->fault)
        return (judgement){outcome->fault,
                           fc_fault_is_harmful(outcome->fault) ? NULL : outcome->limit};
    if (trace_equals(outcome->expected, outcome->actual))
        return (judgement){0};
    size_t skip = outcome->instead ? outcome->instead->skip : query.skip;
    fc_fault fault = judge_traces(outcome->expected, outcome->actual, outcome->whole, skip,
                                  family->same_function);
    if (!outcome->limit && stops_at_max_depth(traits->max_depth, skip, outcome))
        return (judgement){fault, "max-depth"};
    return (judgement){fault, outcome->limit};
}
