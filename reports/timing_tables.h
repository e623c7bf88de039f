/* The parts of a report that are about cost. Each writes nothing when there is nothing to say. */
#ifndef FRAMECHECK_TIMING_TABLES_H
#define FRAMECHECK_TIMING_TABLES_H

#include "reports/page.h"

/* timing_tables.c */

void write_timings(page *to, const fc_results *results);
/* For one screen: the headline subjects on the window (1, 1). */
void write_headline_timings(page *to, const fc_results *results);
/* Adds two cells: the subject's time per frame on a whole backtrace, warm and on the first call. */
void add_per_frame_cells(table *to, const fc_results *results, const char *subject);
/* Such as "4.1 ns" or "35 ms"; null for NAN. */
const char *duration_words(double ns);

/* comparison_tables.c */

void write_comparisons(page *to, const fc_results *results);
/* Such as "+5.2%" or "31x"; null for NAN. */
const char *ratio_words(double ratio);
/* Such as "plain*100 (1,1)". */
const char *compared_case_words(const fc_comparison *row);

#endif
