/* Each of these writes the results in one form, and changes nothing else. The caller checks the
 * stream for errors. Each form has a folder here, and what they share is in shared/. */
#ifndef FRAMECHECK_REPORTS_H
#define FRAMECHECK_REPORTS_H

#include "framecheck/results.h"
#include <stdio.h>

typedef struct {
    bool colour;
    size_t columns; /* The width at which sentences wrap, or 0 to keep each on one line. */
    const char *folder_for_path; /* The program's folder for a shell, if PATH lacks it. */
} reports_terminal_style;

/* Returns the exit code that the results call for, which agrees with every format's verdict. */
fc_exit reports_exit_code(const fc_results *results);

void reports_terminal(FILE *out, const fc_results *results, reports_terminal_style style);
void reports_json(FILE *out, const fc_results *results);
void reports_junit(FILE *out, const fc_results *results);
void reports_markdown(FILE *out, const fc_results *results);
void reports_html(FILE *out, const fc_results *results);
/* Writes the timings of right answers, as Google Benchmark would write them. */
void reports_benchmark_json(FILE *out, const fc_results *results);

#endif
