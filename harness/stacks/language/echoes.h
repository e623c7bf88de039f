/* One bug spoils many windows of many APIs on a stack, under several faults' names. Wrong answers
 * are held back until the order is done, so that all but the plainest can be marked as echoes. */
#ifndef FRAMECHECK_LANGUAGE_ECHOES_H
#define FRAMECHECK_LANGUAGE_ECHOES_H

#include "stacks/language/interpreter.h"

typedef struct {
    fc_query query;
    fc_outcome outcome; /* Its `actual` is a copy on the heap. */
    bool misplaced;     /* The answer is a true slice, only not the one asked for. */
} wrong_answer;

typedef FC_LIST(wrong_answer) wrong_answers;

/* Tells the driver at once, unless the outcome is a wrong answer. */
void echoes_offer(wrong_answers *held, fc_query query, const fc_outcome *outcome,
                  fc_driver *driver);
/* Tells the driver of all that was held, and frees it. */
void echoes_release(wrong_answers *held, const interpreter *subject, fc_driver *driver);

#endif
