/* The causes of a finding are the frames in its shrunk shape that are not plain ones. They are
 * what tells two findings with the same fault apart, in a check and in a list of known faults. */
#ifndef FRAMECHECK_FINDINGS_CAUSES_H
#define FRAMECHECK_FINDINGS_CAUSES_H

#include "framecheck/shape.h"

/* The distinct links other than the plain one, without numbers, sorted, in kept memory. */
fc_shape causes_of(const fc_shape *shape);
/* Whether each of `wanted` is in `among`, with at least its attributes. */
bool causes_within(const fc_shape *wanted, const fc_shape *among);
/* The causes and the kinds that they are like, in kept memory. */
fc_shape causes_with_likenesses(const fc_vocabulary *vocabulary, const fc_shape *causes);
/* Such as "hidden" or "plain:same". */
fc_strings causes_names(const fc_vocabulary *vocabulary, const fc_shape *causes);

/* Whether two faults that need these depths may be the same one. */
bool causes_depths_alike(size_t a, size_t b);

#endif
