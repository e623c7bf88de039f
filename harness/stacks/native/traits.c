/* Which differences a subject's declared traits excuse, and which an undeclared one would. */
#include "stacks/native/addresses.h"
#include "stacks/native/alignment.h"

/* The first entry that a way of unwinding cannot find, with places in the aligned truth. */
typedef struct {
    const native_entry *entry; /* Null if it can find them all. */
    size_t reachable;          /* The entries before this one must be right all the same. */
    size_t place;              /* Of the entry itself, which may be beyond a gap. */
} barrier;

/* The entry before a barrier lies in the frame that cannot be unwound, and some unwinders report
 * a frame only once they have unwound it. */
static bool takes_own_frame_with_it(const native_entry *entry, unsigned flag) {
    bool passed_over = flag == NATIVE_NO_FRAME_POINTER && entry->flags & NATIVE_PASSED_OVER;
    return !entry->gap && !entry[-1].gap && !passed_over;
}

static barrier find_barrier(native_truth truth, fc_trace whole, unsigned flag) {
    size_t reachable = 0, length = (size_t)whole.count;
    for (const native_entry *entry = truth.entries; entry < truth.entries + truth.count; entry++) {
        size_t place = reachable;
        while (!entry->gap && place < length &&
               !native_same_call(whole.entries[place], entry->address))
            place++;
        if (entry->flags & flag)
            return (barrier){entry, reachable - takes_own_frame_with_it(entry, flag),
                             entry->gap ? length : place};
        if (!entry->gap)
            reachable = place + 1;
    }
    return (barrier){0};
}

static bool all_one_lower(fc_trace expected, fc_trace actual) {
    bool lowered = false;
    for (ptrdiff_t i = 0; i < actual.count && i < expected.count; i++) {
        if (expected.entries[i] - actual.entries[i] > 1)
            return false;
        lowered |= expected.entries[i] != actual.entries[i];
    }
    return lowered && actual.count == expected.count;
}

void native_apply_traits(native_truth truth, const fc_traits *traits, size_t skip,
                         fc_outcome *outcome) {
    const struct {
        const char *name;
        unsigned flag;
        bool declared;
    } needs[] = {{"needs-unwind-tables", NATIVE_NO_UNWIND_TABLE, traits->needs_unwind_tables},
                 {"needs-frame-pointers", NATIVE_NO_FRAME_POINTER, traits->needs_frame_pointers}};
    if (outcome->actual.count == FC_PAST_END)
        return;
    size_t agreeing = native_agreeing_entries(outcome->expected, outcome->actual);
    size_t wrong_at = fc_min(skip, (size_t)outcome->whole.count) + agreeing;
    bool stops = agreeing == (size_t)outcome->actual.count;
    const char *hint = NULL;

    for (size_t i = 0; i < FC_COUNT(needs); i++) {
        barrier first = find_barrier(truth, outcome->whole, needs[i].flag);
        if (!first.entry || wrong_at < first.reachable)
            continue;
        if (needs[i].declared) {
            outcome->limit = needs[i].name;
            return;
        }
        bool would_go_on =
            needs[i].flag == NATIVE_NO_FRAME_POINTER && first.entry->flags & NATIVE_PASSED_OVER;
        if (!hint && wrong_at <= first.place && !(stops && would_go_on))
            hint = needs[i].name;
    }
    if (!traits->call_site_addresses && all_one_lower(outcome->expected, outcome->actual))
        hint = "call-site-addresses";
    outcome->hint = hint;
}

native_truth native_promised_part(native_truth truth, const fc_traits *traits) {
    unsigned flags = (traits->needs_frame_pointers ? NATIVE_NO_FRAME_POINTER : 0) |
                     (traits->needs_unwind_tables ? NATIVE_NO_UNWIND_TABLE : 0);
    size_t count = 0;
    while (count < truth.count && !(truth.entries[count].flags & flags))
        count++;
    /* A gap just before the barrier has no known end. */
    while (count < truth.count && truth.entries[count - 1].gap)
        count--;
    return (native_truth){truth.entries, count};
}
