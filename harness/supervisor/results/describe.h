/* What the reports need to know of a family, put into the results so that they ask for no name. */
#ifndef FRAMECHECK_RESULTS_DESCRIBE_H
#define FRAMECHECK_RESULTS_DESCRIBE_H

#include "framecheck/results.h"
#include "framecheck/shape.h"

/* Fills in the `methods` of a check whose `apis` are set, and says of each of its subject's
 * findings and limits whether frames are entries. */
void results_describe_family(const fc_vocabulary *family, fc_check *check, fc_results *results);

/* Fills in the same for results that were saved without it, from the names that were in use then.
 */
void results_describe_saved(fc_results *results);

#endif
