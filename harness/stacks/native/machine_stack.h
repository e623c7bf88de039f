/* What all stacks of machine frames share, whether this process builds them or a driver does. */
#ifndef FRAMECHECK_NATIVE_MACHINE_STACK_H
#define FRAMECHECK_NATIVE_MACHINE_STACK_H

#include "stacks/source.h"

extern const fc_effort machine_stack_effort;

/* `is_foreign` tells whether an address lies in loaded code. */
entry_rules machine_stack_rules(bool (*is_foreign)(const entry_rules *rules, uint64_t word));

#endif
