/* The two programs that one shape gives: one that serves the harness, one for a bug report. */
#ifndef FRAMECHECK_LANGUAGE_PROGRAMS_H
#define FRAMECHECK_LANGUAGE_PROGRAMS_H

#include "stacks/language/chain.h"

/* The served program numbers its captures: the APIs, then the views, then an empty control. */
static inline size_t program_view_number(const interpreter *self, size_t view) {
    return self->apis.count + view;
}

static inline size_t program_control_number(const interpreter *self) {
    return program_view_number(self, self->views.count);
}

/* Returns the leaf that obeys orders from the innermost frame, in kept memory. */
chain_leaf program_serving_leaf(const interpreter *self);

/* These exit non-zero while one query goes wrong on a full backtrace of `depth` entries, or while
 * the landmarks do. The caller frees them. The first is null if the query cannot be put. */
char *program_for_query(const interpreter *self, const fc_shape *shape, fc_query query,
                        size_t depth);
char *program_for_landmarks(const interpreter *self, const fc_shape *shape);

#endif
