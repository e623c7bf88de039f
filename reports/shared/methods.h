/* Which findings belong to which method, going by the `methods` of their subject's check. */
#ifndef FRAMECHECK_REPORTS_SHARED_METHODS_H
#define FRAMECHECK_REPORTS_SHARED_METHODS_H

#include "framecheck/results.h"

/* Returns the method of an API that the check asked, or null for a plain call. */
const char *methods_of_api(const fc_check *check, const char *api);
/* Returns every API that shows a finding, in kept memory, or none if it is another subject's. */
fc_strings methods_apis_showing(const fc_check *check, const fc_finding *finding);

#endif
