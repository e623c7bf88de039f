/* The cases of a batch that are left out because they would only repeat a crash or a hang. The
 * supervisor learns these from the deaths of its workers, and each new worker is told of them. */
#ifndef FRAMECHECK_GENERATE_EXCLUSION_H
#define FRAMECHECK_GENERATE_EXCLUSION_H

#include "core/generate/plan_parts.h"

/* The numbers by which cases are told apart. The last two count from the end of the backtrace. */
typedef enum {
    EXCLUSION_SKIP,
    EXCLUSION_COUNT,
    EXCLUSION_DEPTH,
    EXCLUSION_START,
    EXCLUSION_STOP,
    EXCLUSION_AXES
} exclusion_axis;

typedef struct {
    size_t api;
    int64_t at[EXCLUSION_AXES];
} exclusion_point;

/* It covers the cases of one API whose stack has all these links and whose numbers lie in these
 * ranges. */
typedef struct {
    size_t api;
    fc_shape links;
    int64_t low[EXCLUSION_AXES], high[EXCLUSION_AXES];
} exclusion_rule;

typedef struct {
    size_t trial, query;
} exclusion_case;

typedef struct {
    FC_LIST(exclusion_rule) rules;
    FC_LIST(exclusion_case) cases;
} exclusion_set;

typedef FC_LIST(bool) exclusion_marks;

/* `visible` is what shape_visible says of the stack. */
exclusion_point exclusion_point_of(size_t depth, size_t visible, fc_query query);
/* Tells whether each of `links` is in the shape, with at least its attributes and with its number
 * or form. */
bool exclusion_links_within(const fc_shape *links, const fc_shape *shape);
/* Tells whether a point lies in the rule's ranges, whatever the links. */
bool exclusion_covers(const exclusion_rule *rule, const exclusion_point *point);

/* Sets `marks`, a list on the heap, to say for each query of a trial whether it is left out. */
void exclusion_mark(const exclusion_set *set, const fc_vocabulary *vocabulary, size_t trial_index,
                    const trial *made, exclusion_marks *marks);

#endif
