/* Results in, text out. No renderer changes the results, and none does anything but write. */
#ifndef FRAMECHECK_REPORTS_H
#define FRAMECHECK_REPORTS_H

#include "framecheck/results.h"
#include <stdio.h>

typedef struct {
    bool colour;
    size_t columns;
} terminal_style;

/* The exit code that the results call for. Every format states its verdict from this. */
fc_exit report_exit_code(const fc_results *results);

void report_terminal(FILE *out, const fc_results *results, terminal_style style);
void report_json(FILE *out, const fc_results *results);
void report_junit(FILE *out, const fc_results *results);
void report_markdown(FILE *out, const fc_results *results);
void report_html(FILE *out, const fc_results *results);
/* The timings of right answers, as Google Benchmark would write them. */
void report_benchmark_json(FILE *out, const fc_results *results);

#endif
