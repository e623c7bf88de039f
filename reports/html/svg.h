/* What the charts of the HTML report are drawn with. */
#ifndef FRAMECHECK_HTML_SVG_H
#define FRAMECHECK_HTML_SVG_H

#include <stdio.h>

/* This is in the units of the view box, which is about as wide as a phone. */
enum { SVG_CHART_WIDTH = 340 };

/* Maps the logarithms from `low` to `high` onto the coordinates from `start` to `end`. */
typedef struct {
    double low, high, start, end;
} svg_axis;

/* Returns the coordinate of a value, which is kept within the ends of the axis. */
double svg_axis_position(svg_axis along, double value);
/* Widens the axis to hold the value, if that is finite and above 0. */
void svg_axis_widen(svg_axis *along, double value);

void svg_line(FILE *out, double x1, double y1, double x2, double y2);
void svg_label(FILE *out, double x, double y, const char *anchor, const char *string);
/* Draws a point, with a different outline for each series so that colour is not needed. */
void svg_marker(FILE *out, size_t series, double x, double y);

#endif
