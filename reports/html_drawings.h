/* The pictures of the HTML report. None depends on colour to be read. */
#ifndef FRAMECHECK_HTML_DRAWINGS_H
#define FRAMECHECK_HTML_DRAWINGS_H

#include "reports/page.h"

/* The frames as boxes, with the window marked. */
void draw_stack(page *to, const fc_call *call, const fc_finding *finding);
/* Time against depth on logarithmic axes: a chart for each family and window. */
void draw_latency(page *to, const fc_results *results);
/* Each ratio of head to base with its interval, against the threshold. */
void draw_ratios(page *to, const fc_results *results);

#endif
