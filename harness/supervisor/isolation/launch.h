/* What a worker needs in order to hold a subject. */
#ifndef FRAMECHECK_ISOLATION_LAUNCH_H
#define FRAMECHECK_ISOLATION_LAUNCH_H

#include "platform/linux/process.h"
#include "supervisor/isolation/worker.h"

/* Its command and environment, in kept memory. The descriptors are left to the caller. */
process_plan launch_plan(const subject *which, const worker_options *options);
/* Its first request. For a subject not yet prepared, the reply describes it. */
json_t *launch_request(const subject *which);

#endif
