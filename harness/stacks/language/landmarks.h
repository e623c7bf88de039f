/* The first layer of truth: the generated functions appear once each, in order, at their lines. */
#ifndef FRAMECHECK_LANGUAGE_LANDMARKS_H
#define FRAMECHECK_LANGUAGE_LANDMARKS_H

#include "stacks/language/chain.h"
#include "stacks/language/entries.h"

/* Fills `expected` with the landmarks, and `actual` with what stands for them in a full backtrace.
 * Frames that the generator knows nothing of are left out. True if the two are equal. */
bool landmarks_compare(const language *spoken, const landmark_list *landmarks,
                       const entry_list *whole, entry_list *expected, entry_list *actual);

#endif
