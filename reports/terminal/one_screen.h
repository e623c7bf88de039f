/* What `run` shows in a terminal. It leaves the rest to the HTML report. */
#ifndef FRAMECHECK_REPORTS_TERMINAL_ONE_SCREEN_H
#define FRAMECHECK_REPORTS_TERMINAL_ONE_SCREEN_H

#include "reports/shared/page.h"

enum { ONE_SCREEN_COLUMNS = 100 };

/* Writes the three algorithms, an example, their latency, the real unwinders, and what to try next.
 */
void terminal_one_screen(page *to, const fc_results *results);

#endif
