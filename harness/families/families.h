/* The table of families. */
#ifndef FRAMECHECK_FAMILIES_H
#define FRAMECHECK_FAMILIES_H

#include "framecheck/family.h"

/* Ended by null. */
extern const fc_family *const families[];

#endif
