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
