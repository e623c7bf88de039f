/* What the charts of the HTML report are drawn with. */
#ifndef FRAMECHECK_HTML_SVG_H
#define FRAMECHECK_HTML_SVG_H

#include <stdio.h>

/* In the units of the view box, which is about as wide as a phone. */
enum { CHART_WIDTH = 340 };

/* Maps the logarithms from `low` to `high` onto the coordinates from `start` to `end`. */
typedef struct {
    double low, high, start, end;
} axis;

double axis_position(axis along, double value);
/* Makes room for the value, if a logarithm can show it. */
void axis_widen(axis *along, double value);

void svg_line(FILE *out, double x1, double y1, double x2, double y2);
void svg_label(FILE *out, double x, double y, const char *anchor, const char *text);
/* Each series has an outline of its own. */
void svg_marker(FILE *out, size_t series, double x, double y);

#endif
