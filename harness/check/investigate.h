/* From one failing case to a finding: repeat it, shrink it, make sure of it, describe it. */
#ifndef FRAMECHECK_INVESTIGATE_H
#define FRAMECHECK_INVESTIGATE_H

#include "check/suspect.h"

typedef enum {
    INQUIRY_FOUND,
    INQUIRY_UNREPEATABLE, /* The finding is the case as it was seen, and its batch reproduces it. */
    INQUIRY_ONLY_SLOW     /* What looked like a hang returns in the end. There is no finding. */
} inquiry_outcome;

typedef struct {
    inquiry_outcome outcome;
    suspect suspect; /* With the shrunk call, whose shape is in kept memory. */
    fc_shape causes;
    fc_finding finding;
} inquiry;

/* Takes over the candidate. Without `thorough`, the case is described but not shrunk. The
 * smallest case may have another fault's name than the one that was seen. */
inquiry investigate(const job *of, const sighting *seen, candidate failing, bool thorough);

/* Whether two inquiries of one job came to the same finding. */
bool inquiries_alike(const inquiry *a, const inquiry *b);

/* Completes a finding that a probe described. */
void finding_complete(const subject *which, fc_fault fault, const fc_shape *shrunk,
                      fc_finding *finding);

#endif
