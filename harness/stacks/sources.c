#include "stacks/sources.h"
#include "stacks/language/interpreter.h"

extern const fc_family vm_family, native_family;

const fc_family *const families[] = {
    &vm_family,
    &native_family,
    &language_family,
    NULL,
};
