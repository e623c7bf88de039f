#include "families/families.h"

extern const fc_family vm_family;

const fc_family *const families[] = {
    &vm_family,
    NULL,
};
