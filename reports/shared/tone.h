/* A tone says whether a piece of text is good or bad news. A format may show it as colour, so the
 * text alone has to carry the meaning. */
#ifndef FRAMECHECK_REPORTS_SHARED_TONE_H
#define FRAMECHECK_REPORTS_SHARED_TONE_H

#include "framecheck/verdicts.h"

typedef enum { TONE_PLAIN, TONE_GOOD, TONE_BAD, TONE_UNSURE, TONE_QUIET } tone;

/* Returns the tone of a check's, replay's or comparison's verdict. */
tone tone_of_verdict(fc_verdict verdict);

#endif
