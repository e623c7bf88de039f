/* The table of families. */
#ifndef FRAMECHECK_STACKS_SOURCES_H
#define FRAMECHECK_STACKS_SOURCES_H

#include "framecheck/family.h"

/* Ended by null. */
extern const fc_family *const families[];

#endif
