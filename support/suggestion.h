/* Finds the name nearest to a mistyped one: offer each candidate, then ask for the sentence. */
#ifndef FRAMECHECK_SUPPORT_SUGGESTION_H
#define FRAMECHECK_SUPPORT_SUGGESTION_H

#include "framecheck/basics.h"

typedef struct {
    const char *typed, *best;
    size_t distance;
} suggestion;

void suggestion_offer(suggestion *so_far, const char *candidate);
/* "; did you mean 'x'?" in kept memory, or "" if nothing came near. */
const char *suggestion_text(const suggestion *so_far);

#endif
