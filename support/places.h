/* Comparing the entries of backtraces. */
#ifndef FRAMECHECK_SUPPORT_PLACES_H
#define FRAMECHECK_SUPPORT_PLACES_H

#include "framecheck/results.h"
#include "support/text.h"

/* False if either is null. Outside every module, only the name tells two addresses apart. */
static inline bool places_equal(const fc_place *a, const fc_place *b) {
    return a && b && text_equal(a->name, b->name) && a->line == b->line &&
           text_equal(a->file, b->file) && text_equal(a->module, b->module) &&
           a->offset == b->offset;
}

#endif
