/* Laying a truth that has gaps beside a subject's full answer. */
#ifndef FRAMECHECK_NATIVE_ALIGNMENT_H
#define FRAMECHECK_NATIVE_ALIGNMENT_H

#include "fixtures/native/native.h"
#include "framecheck/family.h"

typedef FC_LIST(uint64_t) native_addresses;

/* Sets `expected`, a list on the heap, to the truth with each gap filled by those entries of the
 * answer that it matches. The answer is right exactly when the two are then equal. Returns how
 * much of the answer the truth reaches over. */
size_t native_align(native_truth truth, const fc_traits *traits, fc_trace answer,
                    native_addresses *expected);

/* The length of the longest common prefix. */
size_t native_agreeing_entries(fc_trace a, fc_trace b);

/* For a wrong answer that should begin at `skip` of the aligned truth `whole`: sets outcome->limit
 * if a declared trait excuses it, and otherwise outcome->hint if an undeclared one would. Reads
 * outcome->expected, actual and whole. */
void native_apply_traits(native_truth truth, const fc_traits *traits, size_t skip,
                         fc_outcome *outcome);

/* The inner part of the truth, which a subject with these traits has to get right. */
native_truth native_promised_part(native_truth truth, const fc_traits *traits);

#endif
