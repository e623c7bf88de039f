/* An outcome as a part of a message, with its entries described. */
#ifndef FRAMECHECK_WORKER_OUTCOME_H
#define FRAMECHECK_WORKER_OUTCOME_H

#include "stacks/source.h"
#include <jansson.h>

/* Must be called while the outcome is being reported. Where either backtrace has more than
 * `longest` entries, both are cut to a few around the first difference. */
json_t *outcome_encode(const stack_source *source, const fc_outcome *outcome, size_t longest);

#endif
