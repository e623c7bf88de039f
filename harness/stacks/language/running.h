/* A program that keeps running down two chains of plain functions in turn. A sample of it must be
 * the outer part of one chain: each frame at its call, but the innermost at any line of its own. */
#ifndef FRAMECHECK_LANGUAGE_RUNNING_H
#define FRAMECHECK_LANGUAGE_RUNNING_H

#include "stacks/language/chain.h"
#include "stacks/language/entries.h"
#include "stacks/parked.h"

/* The functions are m0, m1 and so on, with the first chain's before the second's. Each has as many
 * lines as the others. */
typedef struct {
    size_t lengths[2];
    uint32_t top_level_lines[2];                       /* That call each chain. */
    uint32_t first_line, function_lines, calling_line; /* The last counts from 0. */
} running_program;

/* Adds the program to `source`. The leaf's code holds @first@ and @second@. */
running_program running_write(const interpreter *runtime, size_t depth, const chain_leaf *leaf,
                              text *source);

judge_verdict running_judge(const running_program *self, entry_table *table,
                            const tool_reader *tool, parked_answer *said);

#endif
