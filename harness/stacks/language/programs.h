/* The two programs that one shape gives: one that serves the harness, one for a bug report. */
#ifndef FRAMECHECK_LANGUAGE_PROGRAMS_H
#define FRAMECHECK_LANGUAGE_PROGRAMS_H

#include "stacks/language/chain.h"
#include "stacks/source.h"

/* The served program numbers its captures: the APIs, then the views, an empty control, and the
 * question whether hot code was compiled. */
static inline size_t program_view_number(const interpreter *self, size_t view) {
    return self->apis.count + view;
}

static inline size_t program_control_number(const interpreter *self) {
    return program_view_number(self, self->views.count);
}

static inline size_t program_compiled_number(const interpreter *self) {
    return program_control_number(self) + 1;
}

/* Returns the leaf that obeys orders from the innermost frame, in kept memory. */
chain_leaf program_serving_leaf(const interpreter *self);

/* Returns the leaf that announces itself, and then spins, blocks or keeps running. */
chain_leaf program_parked_leaf(const interpreter *self, const fc_shape *shape, parked_state state);

/* Adds the statements that make a call on a full backtrace of `depth` entries, if it can be put. */
void program_add_earlier_call(const interpreter *self, source_call call, size_t depth, text *to);

/* These exit non-zero while one query goes wrong after the `earlier` statements, or while the
 * landmarks do. The caller frees them. The first has no source if the query cannot be put. */
chain program_for_query(const interpreter *self, const fc_shape *shape, fc_query query,
                        size_t depth, const char *earlier);
chain program_for_landmarks(const interpreter *self, const fc_shape *shape, size_t view);

#endif
