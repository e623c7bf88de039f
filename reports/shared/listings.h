/* Backtraces side by side. */
#ifndef FRAMECHECK_LISTINGS_H
#define FRAMECHECK_LISTINGS_H

#include "framecheck/results.h"
#include "reports/shared/table.h"

/* Puts the truth and each answer in a column, with a mark on every entry that differs. A long table
 * keeps its two ends and the rows around the first difference of each answer. */
table listings_table(const char *truth_title, const fc_listing *truth, const fc_column *answers,
                     size_t answer_count);

/* Returns the name of the place's module without its folder, or "?". */
const char *listings_module_name(const fc_place *place);

/* Writes a place as the tables do: its name and line, or its module and offset. */
const char *listings_place(const fc_place *place);

/* Writes a subject's own stack, a line to a frame. */
const char *listings_lines(const fc_places *places);

/* Tells whether two listings have the same names and lines. */
bool listings_read_alike(const fc_listing *a, const fc_listing *b);

#endif
