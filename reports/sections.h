/* The parts of a report. Each writes nothing when the results hold nothing for it. */
#ifndef FRAMECHECK_SECTIONS_H
#define FRAMECHECK_SECTIONS_H

#include "reports/page.h"

/* findings.c */

void write_finding(page *to, const fc_finding *finding);
/* In full, the first `most` findings that are known, or that are not. */
void write_findings(page *to, const fc_results *results, bool known, size_t most);
/* A line for each known finding. */
void write_known(page *to, const fc_results *results);
/* Whether the known findings are what the user came to see, as after replaying one reported bug. */
bool known_findings_are_the_point(const fc_results *results);
void write_limits(page *to, const fc_results *results);
void write_gone(page *to, const fc_results *results);
void write_differences(page *to, const fc_results *results);

/* overview.c */

void write_checks(page *to, const fc_results *results);
void write_check_notes(page *to, const fc_results *results);
void write_replays(page *to, const fc_results *results);
void write_notes(page *to, const fc_results *results);
void write_machine(page *to, const fc_results *results);
/* Such as "seed 7, shard 1 of 4", or "" for neither. */
const char *run_identity(const fc_results *results);

/* kinds.c */

/* "right", "limit", "unavailable" or a fault's name; null if the kind was not generated. */
const char *result_for_kind(const fc_check *check, const char *kind);
/* Subject by frame kind: a table for each family. */
void write_kinds(page *to, const fc_results *results);

/* one_screen.c */

/* The digest of `run`, which leaves the rest to the HTML report. */
void write_one_screen(page *to, const fc_results *results);

/* safety.c */

/* A row for each subject that was observed, and then a row for its first and its warm calls. */
void write_safety(page *to, const fc_results *results);
void write_safety_by_call(page *to, const fc_results *results);

/* interruptions.c */

/* The share of stepped, re-entered and sampled captures that were right, and where they were not.
 */
void write_interruptions(page *to, const fc_results *results);

#endif
