/* Backtraces side by side. */
#ifndef FRAMECHECK_LISTINGS_H
#define FRAMECHECK_LISTINGS_H

#include "framecheck/results.h"
#include "reports/table.h"

/* The truth and each answer in a column, with a mark on every entry that differs. A long table
 * keeps its two ends and the rows around the first difference of each answer. */
table listings_table(const char *truth_title, const fc_listing *truth, const fc_column *answers,
                     size_t answer_count);

/* The name of the place's module without its folder, or "?". */
const char *module_words(const fc_place *place);

/* A subject's own stack, a line to a frame. */
const char *places_lines(const fc_places *places);

#endif
