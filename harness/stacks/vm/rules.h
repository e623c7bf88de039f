/* How VM entries are judged, whether a subject has just given them or a recording holds them. */
#ifndef FRAMECHECK_VM_RULES_H
#define FRAMECHECK_VM_RULES_H

#include "core/judge/rules.h"
#include "fixtures/vm/stack.h"

static inline bool vm_same_function(const entry_rules *rules, uint64_t a, uint64_t b) {
    (void)rules;
    return vm_entry_of(a).name == vm_entry_of(b).name;
}

static const entry_rules vm_rules = {.same_function = vm_same_function, .marks_end = true};

#endif
