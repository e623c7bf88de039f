/* One bug shows under several faults' names, APIs, kinds of frame and functions. This finds which
 * of a check's findings have one cause. A group only decides what a report shows in full: each
 * finding is still matched against the known faults, and counted, by itself. */
#ifndef FRAMECHECK_FINDINGS_GROUP_H
#define FRAMECHECK_FINDINGS_GROUP_H

#include "supervisor/findings/collection.h"

/* A finding, and the failures that it is made from. */
typedef struct {
    const collected_failure *first;
    size_t count;
    fc_finding finding;
} finding_draft;

typedef FC_LIST(finding_draft) finding_drafts;

/* Sets the `group` of each finding, counting from 1. */
void group_findings(const collection *seen, finding_drafts *drafts);

/* Tells whether nothing in their bounds sets two findings apart. */
bool group_bounds_agree(const fc_bounds *a, const fc_bounds *b);

#endif
