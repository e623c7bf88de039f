/* Sorting the many failures of a check into a few findings. */
#ifndef FRAMECHECK_TRIAGE_H
#define FRAMECHECK_TRIAGE_H

#include "check/investigate.h"

/* The failures of one job that have the same fault. Piles are independent of each other. */
typedef struct {
    const job *job;
    fc_fault fault;
    sighting_list sightings;

    FC_LIST(inquiry) inquiries; /* One for each distinct finding. */
    bool *kind_shows;           /* For each kind: a stack of it and plain frames failed. */
    size_t only_slow;           /* Sightings that proved to be no hang. */
    size_t slow_depth;          /* The least depth among those. */
} pile;

void triage(pile *self);

#endif
