/* Calling a subject from machine frames: from a window to the arguments of a call, and from its
 * result to an answer. All but the last function are safe in a signal handler. */
#ifndef FRAMECHECK_STACKS_CALLS_H
#define FRAMECHECK_STACKS_CALLS_H

#include "core/judge/expectation.h"
#include "fixtures/native/native.h"
#include "subjects/loaded.h"

/* Gives a subject that exports only framecheck_capture_at a `capture`, which hands it the context
 * of its caller. */
void call_complete_exports(subject_exports *exports);

/* Returns one call for a window, with no buffer yet. `all` is a count above the stack's depth, to
 * which huge counts are lowered. A function that takes only a size is asked for skip + count
 * entries, to be sliced afterwards. */
native_call call_for_window(const loaded_subject *subject, size_t all, fc_query window);
/* The same, with the skip and the count both lowered to `all`, where more would tell nothing. */
native_call call_within(const loaded_subject *subject, size_t all, fc_query window);
/* Returns how many entries the call's buffer needs. */
size_t call_room(const loaded_subject *subject, const native_call *call);
/* Returns the same call into a fresh guarded buffer. */
native_call call_guarded(const loaded_subject *subject, native_call call);

/* Returns what a finished guarded call brought, which is valid until the next is prepared. */
fc_answer call_answer(const loaded_subject *subject, const native_call *call, size_t index,
                      fc_query window);

/* Returns room in `buffer` for the call, on pages that have been touched, so that timing it does
 * not count their faults. */
void **call_timing_buffer(const loaded_subject *subject, const native_call *call,
                          trace_buffer *buffer);

#endif
