#include "reports/html/svg.h"
#include "framecheck/basics.h"
#include "reports/shared/escape.h"
#include <math.h>

double svg_axis_position(svg_axis along, double value) {
    double share = (log10(value) - along.low) / (along.high - along.low);
    return along.start + fmin(1, fmax(0, share)) * (along.end - along.start);
}

void svg_axis_widen(svg_axis *along, double value) {
    if (isfinite(value) && value > 0) {
        along->low = fmin(along->low, log10(value));
        along->high = fmax(along->high, log10(value));
    }
}

void svg_line(FILE *out, double x1, double y1, double x2, double y2) {
    fprintf(out, "<line x1=\"%.1f\" y1=\"%.1f\" x2=\"%.1f\" y2=\"%.1f\"/>", x1, y1, x2, y2);
}

void svg_label(FILE *out, double x, double y, const char *anchor, const char *string) {
    fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>", x, y, anchor,
            escape_markup(string));
}

void svg_marker(FILE *out, size_t series, double x, double y) {
    static const char *const outlines[] = {"m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
                                           "m-3-3h6v6h-6z", "m0-4l4 7h-8z", "m0-4l4 4l-4 4l-4-4z",
                                           "m0 4l4-7h-8z"};
    fprintf(out, "<path class=\"%s\" d=\"M%.1f %.1f%s\"/>",
            series / FC_COUNT(outlines) % 2 ? "" : "solid", x, y,
            outlines[series % FC_COUNT(outlines)]);
}
