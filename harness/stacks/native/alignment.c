#include "stacks/native/alignment.h"
#include "stacks/native/addresses.h"
#include "support/heap.h"

enum {
    /* After a difference, how far ahead in the answer the next recorded address is sought. This
     * affects only how a wrong answer is named and shown. */
    LOOK_AHEAD = 8,
    REMEMBERED = 16
};

typedef struct {
    native_truth truth;
    uint64_t lowered_by; /* 1 for call-site-addresses. */
    const uint64_t *answer;
    size_t length, at;
    bool in_step; /* The last recorded address was found. */
    native_addresses *expected;
    uint64_t foreign[REMEMBERED]; /* Addresses already shown to be so, which is slow. */
    size_t foreign_count;
} aligner;

static bool is_recorded(const aligner *self, uint64_t address) {
    for (size_t i = 0; i < self->truth.count; i++)
        if (address == self->truth.entries[i].address - self->lowered_by)
            return true;
    return false;
}

static bool is_foreign(aligner *self, uint64_t address) {
    for (size_t i = 0; i < fc_min(self->foreign_count, REMEMBERED); i++)
        if (self->foreign[i] == address)
            return true;
    if (!native_is_code(address) || is_recorded(self, address))
        return false;
    self->foreign[self->foreign_count++ % REMEMBERED] = address;
    return true;
}

static bool answer_has(const aligner *self, size_t at, const native_entry *entry) {
    return at < self->length && native_same_call(self->answer[at], entry->address);
}

/* Only a return address has a call before it, so call-site-addresses may leave others alone. */
static uint64_t as_reported(const aligner *self, const native_entry *entry) {
    bool may_be_exact = entry->flags & (NATIVE_INTERRUPTED | NATIVE_OPTIONAL);
    if (may_be_exact && self->at < self->length && self->answer[self->at] == entry->address)
        return entry->address;
    return entry->address - self->lowered_by;
}

/* How many entries of the answer to pass over to reach this one; LOOK_AHEAD if it is missing. The
 * nearer explanation wins, since a recorded address may come again further out. */
static size_t distance_to(const aligner *self, const native_entry *entry) {
    size_t entries_left = self->truth.count - (size_t)(entry - self->truth.entries);
    for (size_t ahead = 0; ahead < LOOK_AHEAD; ahead++) {
        if (answer_has(self, self->at + ahead, entry))
            return ahead;
        if (ahead + 1 < entries_left && entry[ahead + 1].address &&
            answer_has(self, self->at, &entry[ahead + 1]))
            break;
    }
    return LOOK_AHEAD;
}

static void align_recorded(aligner *self, const native_entry *entry) {
    size_t ahead = distance_to(self, entry);
    self->in_step = ahead < LOOK_AHEAD;
    self->at += self->in_step ? ahead : 0;
    PUSH(*self->expected, as_reported(self, entry));
    self->at += self->in_step;
}

static void align_gap(aligner *self, const native_entry *gap) {
    const native_entry *next = gap + 1, *end = self->truth.entries + self->truth.count;
    for (size_t taken = 0; taken < gap->gap && self->at < self->length; taken++) {
        uint64_t address = self->answer[self->at];
        bool repeats = self->at > 0 && self->answer[self->at - 1] == address;
        if (repeats || (next < end && answer_has(self, self->at, next)) ||
            !is_foreign(self, address))
            return;
        PUSH(*self->expected, address);
        self->at++;
    }
}

/* Many unwinders report the null return address of the outermost frame, some less one. */
static void align_end_marker(aligner *self) {
    if (!self->in_step || self->at + 1 != self->length)
        return;
    uint64_t last = self->answer[self->at];
    if (last == 0 || last == UINT64_MAX)
        PUSH(*self->expected, last);
}

size_t native_align(native_truth truth, const fc_traits *traits, fc_trace answer,
                    native_addresses *expected) {
    aligner self = {.truth = truth,
                    .lowered_by = traits->call_site_addresses,
                    .answer = answer.entries,
                    .length = answer.count > 0 ? (size_t)answer.count : 0,
                    .expected = expected};
    expected->count = 0;
    RESERVE(*expected, truth.count);
    for (const native_entry *entry = truth.entries; entry < truth.entries + truth.count; entry++) {
        if (entry->gap == 0 ||
            (entry->flags & NATIVE_OPTIONAL && answer_has(&self, self.at, entry)))
            align_recorded(&self, entry);
        else if (!(entry->flags & NATIVE_OPTIONAL))
            align_gap(&self, entry);
    }
    align_end_marker(&self);
    return self.at;
}

size_t native_agreeing_entries(fc_trace a, fc_trace b) {
    ptrdiff_t agreeing = 0;
    while (agreeing < a.count && agreeing < b.count && a.entries[agreeing] == b.entries[agreeing])
        agreeing++;
    return (size_t)agreeing;
}
