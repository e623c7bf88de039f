/* Judging the source frames that a subject gave for return addresses. Each address is judged by
 * itself, so that a fault at one does not hide or rename a fault at another. */
#ifndef FRAMECHECK_JUDGE_SYMBOLISED_H
#define FRAMECHECK_JUDGE_SYMBOLISED_H

#include "core/judge/judge.h"

/* An entry is made of two numbers that stand for a name, and for a file with a line. 0 is unknown.
 * All spellings of one thing must have one number. */
static inline uint64_t symbolised_entry(uint32_t name, uint32_t location, bool has_line) {
    return (uint64_t)name << 32 | location << 1 | has_line;
}

static inline uint32_t symbolised_name(uint64_t entry) {
    return (uint32_t)(entry >> 32);
}

static inline uint32_t symbolised_location(uint64_t entry) {
    return (uint32_t)entry >> 1;
}

typedef struct {
    size_t expected, actual; /* How many entries of each trace are its. */
    /* The debugging information is wrong here, and in these the answer is as right as it allows. */
    bool count_is_free, names_are_free, lines_are_free;
    fc_place site;
} symbolised_address;

typedef struct {
    size_t index; /* Of the query in its order. */
    fc_trace expected, actual;
    const symbolised_address *addresses;
    size_t count;
    size_t skip;     /* The entries that the subject gave before these. */
    bool ends_there; /* It gave none after them. */
} symbolised_answer;

/* Reports each distinct fault once, and nothing if the answer is right. */
judge_verdict symbolised_report_faults(judge *self, const symbolised_answer *answer);

#endif
