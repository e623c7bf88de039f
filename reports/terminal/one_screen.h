/* What `run` shows in a terminal. It leaves the rest to the HTML report. */
#ifndef FRAMECHECK_REPORTS_TERMINAL_ONE_SCREEN_H
#define FRAMECHECK_REPORTS_TERMINAL_ONE_SCREEN_H

#include "reports/shared/page.h"

/* Writes a line for each subject, one example, and one table of latency. */
void terminal_one_screen(page *to, const fc_results *results);

#endif
