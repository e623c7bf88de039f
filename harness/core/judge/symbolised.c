#include "core/judge/symbolised.h"
#include "support/heap.h"
#include "support/text.h"

static fc_fault name_fault(fc_trace expected, fc_trace actual) {
    if (actual.count != expected.count)
        return actual.count < expected.count ? FC_MISSING_FRAME : FC_EXTRA_FRAME;
    for (ptrdiff_t i = 0; i < actual.count; i++)
        if (symbolised_name(expected.entries[i]) != symbolised_name(actual.entries[i]))
            return FC_WRONG_NAME;
    return trace_equals(expected, actual) ? FC_NO_FAULT : FC_WRONG_LOCATION;
}

static bool location_fits(const fc_traits *traits, uint64_t expected, uint64_t actual) {
    return symbolised_location(expected) == symbolised_location(actual) ||
           (traits->no_lines && !(actual & 1));
}

/* With one frame for an address, the name and the line may each be the innermost or the outermost.
 */
static bool is_excused(const fc_traits *traits, fc_trace expected, fc_trace actual) {
    if (traits->no_inlined_frames && actual.count == 1 && expected.count > 1) {
        uint64_t inner = expected.entries[0], outer = expected.entries[expected.count - 1];
        uint64_t given = actual.entries[0];
        return (symbolised_name(given) == symbolised_name(inner) ||
                symbolised_name(given) == symbolised_name(outer)) &&
               (location_fits(traits, inner, given) || location_fits(traits, outer, given));
    }
    bool fits = name_fault(expected, actual) == FC_WRONG_LOCATION;
    for (ptrdiff_t i = 0; fits && i < actual.count; i++)
        fits = location_fits(traits, expected.entries[i], actual.entries[i]);
    return fits;
}

static void apply_traits(const fc_traits *traits, fc_trace expected, fc_trace actual,
                         fc_outcome *outcome) {
    const char *trait = outcome->fault == FC_MISSING_FRAME ? "no-inlined-frames" : "no-lines";
    fc_traits with_it = *traits;
    *(outcome->fault == FC_MISSING_FRAME ? &with_it.no_inlined_frames : &with_it.no_lines) = true;
    if (is_excused(traits, expected, actual))
        outcome->limit = trait;
    else if (is_excused(&with_it, expected, actual))
        outcome->hint = trait;
}

typedef FC_LIST(fc_outcome) outcome_list;

static void add_if_new(outcome_list *outcomes, const fc_outcome *wrong) {
    FC_EACH (earlier, *outcomes)
        if (earlier->fault == wrong->fault && text_equal(earlier->limit, wrong->limit))
            return;
    PUSH(*outcomes, *wrong);
}

static bool name_fits(const fc_traits *traits, uint64_t expected, uint64_t actual) {
    (void)traits;
    return symbolised_name(expected) == symbolised_name(actual);
}

typedef bool entry_test(const fc_traits *traits, uint64_t expected, uint64_t actual);

/* Whether the shorter of the two is the longer with some entries left out. */
static bool fits_in_order(const fc_traits *traits, fc_trace expected, fc_trace actual,
                          entry_test *fits) {
    ptrdiff_t wanted = 0, given = 0;
    while (wanted < expected.count && given < actual.count) {
        bool is_pair = fits(traits, expected.entries[wanted], actual.entries[given]);
        wanted += is_pair || expected.count >= actual.count;
        given += is_pair || expected.count < actual.count;
    }
    return expected.count >= actual.count ? given == actual.count : wanted == expected.count;
}

/* The number of frames, their names and their lines are each a fault of their own, so that a known
 * fault in one does not hide a new fault in another. To know nothing of an address is one fault. */
static void add_further_faults(outcome_list *outcomes, const fc_traits *traits,
                               const symbolised_address *at, fc_trace expected, fc_trace actual,
                               fc_outcome first) {
    if (actual.count == 1 && !symbolised_name(actual.entries[0]) && !(actual.entries[0] & 1))
        return;
    first.hint = NULL;
    first.fault = FC_WRONG_NAME;
    if (!at->names_are_free && !fits_in_order(traits, expected, actual, name_fits))
        add_if_new(outcomes, &first);
    first.fault = FC_WRONG_LOCATION;
    if (!at->lines_are_free && !fits_in_order(traits, expected, actual, location_fits))
        add_if_new(outcomes, &first);
}

judge_verdict symbolised_report_faults(judge *self, const symbolised_answer *answer) {
    const fc_traits *traits = self->expected.traits;
    outcome_list outcomes = {0};
    fc_extent extent = {0};
    size_t expected_at = 0, actual_at = 0;
    for (const symbolised_address *each = answer->addresses;
         each < answer->addresses + answer->count; each++) {
        fc_trace expected = trace_window(answer->expected, expected_at, each->expected);
        fc_trace actual = trace_window(answer->actual, actual_at, each->actual);
        fc_outcome outcome = {answer->index, name_fault(expected, actual),
                              .expected = answer->expected, .actual = answer->actual,
                              .site = &each->site};
        expected_at += each->expected;
        actual_at += each->actual;
        if (outcome.fault == FC_WRONG_NAME && each->names_are_free && !each->lines_are_free)
            outcome.fault = FC_WRONG_LOCATION;
        if (outcome.fault && each->count_is_free && each->names_are_free && each->lines_are_free)
            outcome.limit = fc_fault_name(FC_WRONG_DEBUG_INFO);
        else if (outcome.fault)
            apply_traits(traits, expected, actual, &outcome);
        bool is_last = answer->ends_there && actual_at == (size_t)answer->actual.count;
        if (outcome.fault && is_last && traits->max_depth &&
            answer->skip + actual_at >= traits->max_depth && each->actual < each->expected)
            outcome = (fc_outcome){answer->index, FC_TRUNCATED, "max-depth",
                                   .expected = answer->expected, .actual = answer->actual};
        else if (is_last && !each->actual)
            outcome.fault = FC_TRUNCATED;
        ++*(outcome.fault ? &extent.wrong : &extent.right);
        if (outcome.fault)
            add_if_new(&outcomes, &outcome);
        if (outcome.fault && !outcome.limit)
            add_further_faults(&outcomes, traits, each, expected, actual, outcome);
    }
    judge_verdict verdict = extent.wrong ? JUDGED_EXCUSED : JUDGED_RIGHT;
    FC_EACH (outcome, outcomes) {
        verdict = outcome->limit ? verdict : JUDGED_WRONG;
        outcome->extent = extent;
        self->driver->answered(self->driver, outcome);
    }
    free(outcomes.items);
    return verdict;
}
