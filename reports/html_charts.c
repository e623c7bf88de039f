#include "reports/escape.h"
#include "reports/html_drawings.h"
#include "reports/timing_tables.h"
#include "reports/words.h"
#include <math.h>
#include <stdlib.h>

/* In the units of the view box, which is about as wide as a phone. */
enum { WIDTH = 340, HEIGHT = 250, LEFT = 52, RIGHT = 26, TOP = 10, BOTTOM = 38, RATIO_ROW = 40 };

/* Taking off the cost of an empty subject can leave nothing, which a logarithm cannot show. */
#define LEAST_NS 0.1
#define MOST_NS 1e12

/* Maps the logarithms from `low` to `high` onto the coordinates from `start` to `end`. */
typedef struct {
    double low, high, start, end;
} axis;

static double position(axis along, double value) {
    double share = (log10(value) - along.low) / (along.high - along.low);
    return along.start + fmin(1, fmax(0, share)) * (along.end - along.start);
}

static void widen(axis *along, double value) {
    if (isfinite(value) && value > 0) {
        along->low = fmin(along->low, log10(value));
        along->high = fmax(along->high, log10(value));
    }
}

static void round_to_decades(axis *along) {
    along->low = floor(along->low);
    along->high = fmax(along->low + 1, ceil(along->high - 0.01));
}

static void put_line(FILE *out, double x1, double y1, double x2, double y2) {
    fprintf(out, "<line x1=\"%.1f\" y1=\"%.1f\" x2=\"%.1f\" y2=\"%.1f\"/>", x1, y1, x2, y2);
}

static void put_label(FILE *out, double x, double y, const char *anchor, const char *text) {
    fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>", x, y, anchor,
            as_markup(text));
}

/* Each series has its own colour, dashes and marker. */
static void begin_series(FILE *out, size_t series) {
    fprintf(out, "<g class=\"mark\" style=\"color:var(--s%zu)\">", series % 8);
}

static void put_path(FILE *out, size_t series, const char *points) {
    static const char *const dashes[] = {"none", "6 3", "2 3"};
    fprintf(out, "<polyline points=\"%s\" stroke-dasharray=\"%s\"/>", points,
            dashes[series % FC_COUNT(dashes)]);
}

static void put_marker(FILE *out, size_t series, double x, double y) {
    static const char *const outlines[] = {"m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
                                           "m-3-3h6v6h-6z", "m0-4l4 7h-8z", "m0-4l4 4l-4 4l-4-4z",
                                           "m0 4l4-7h-8z"};
    fprintf(out, "<path class=\"%s\" d=\"M%.1f %.1f%s\"/>",
            series / FC_COUNT(outlines) % 2 ? "" : "solid", x, y,
            outlines[series % FC_COUNT(outlines)]);
}

typedef FC_LIST(fc_timing) timing_list;

static bool is_plotted(const fc_timing *timing) {
    return timing->window && timing->depth && !timing->wrong && isfinite(timing->ns);
}

static const char *series_name(const fc_timing *timing) {
    const char *name = timing->subject;
    if (timing->call.api)
        name = phrase("%s %s", name, timing->call.api);
    return timing->threads > 1 ? phrase("%s, %zu threads", name, timing->threads) : name;
}

static double within_range(double ns) {
    return fmin(MOST_NS, fmax(LEAST_NS, ns));
}

static const char *decade_words(int decade) {
    static const char *const units[] = {"ns", "\xc2\xb5s", "ms", "s"};
    int unit = decade < 0 ? 0 : decade > 9 ? 3 : decade / 3;
    return phrase("%g %s", pow(10, decade - 3 * unit), units[unit]);
}

static void put_grid(FILE *out, axis x, axis y) {
    fputs("<g class=\"axis\">", out);
    for (int decade = (int)x.low; decade <= (int)x.high; decade++) {
        double depth = pow(10, decade), at = position(x, depth);
        put_line(out, at, y.start, at, y.end);
        put_label(out, at, y.start + 16, "middle",
                  decade < 6 ? number_words((uint64_t)depth) : phrase("1e%d", decade));
    }
    for (int decade = (int)y.low; decade <= (int)y.high; decade++) {
        double at = position(y, pow(10, decade));
        put_line(out, x.start, at, x.end, at);
        put_label(out, x.start - 6, at + 4, "end", decade_words(decade));
    }
    put_label(out, (x.start + x.end) / 2, HEIGHT - 4, "middle", "frames on the stack");
    fputs("</g>", out);
}

static void put_series(FILE *out, const timing_list *points, const char *name, size_t series,
                       axis x, axis y) {
    fc_strings corners = {0};
    begin_series(out, series);
    FC_EACH (point, *points) {
        if (!words_equal(series_name(point), name))
            continue;
        double across = position(x, (double)point->depth),
               up = position(y, within_range(point->ns));
        REPORT_PUSH(corners, phrase("%.1f,%.1f", across, up));
        put_marker(out, series, across, up);
        if (!isfinite(point->ns_low) || !isfinite(point->ns_high))
            continue;
        double low = position(y, within_range(point->ns_low));
        double high = position(y, within_range(point->ns_high));
        fprintf(out, "<path class=\"interval\" d=\"M%.1f %.1fh10m-5 0V%.1fm-5 0h10\"/>", across - 5,
                low, high);
    }
    put_path(out, series, words_joined(&corners, " "));
    fputs("</g>\n", out);
}

static int by_depth(const void *a, const void *b) {
    size_t first = ((const fc_timing *)a)->depth, second = ((const fc_timing *)b)->depth;
    return (first > second) - (first < second);
}

static const char *window_words(const char *window) {
    return words_equal(window, "top")      ? "one frame near the top"
           : words_equal(window, "middle") ? "a slice from the middle"
           : words_equal(window, "all")    ? "the whole backtrace"
                                           : window;
}

static void put_chart(FILE *out, const timing_list *family, const char *window,
                      const fc_strings *names, axis x, axis y) {
    timing_list points = {0};
    FC_EACH (timing, *family)
        if (words_equal(timing->window, window))
            REPORT_PUSH(points, *timing);
    const char *caption = as_markup(window_words(window));
    fprintf(out, "<figure><figcaption>%s</figcaption><svg viewBox=\"0 0 %d %d\" role=\"img\" ",
            caption, WIDTH, HEIGHT);
    fprintf(out, "aria-label=\"Time against depth for %s\">", caption);
    put_grid(out, x, y);
    for (size_t series = 0; series < names->count; series++)
        put_series(out, &points, names->items[series], series, x, y);
    fputs("</svg></figure>\n", out);
}

static void put_legend(FILE *out, const fc_strings *names) {
    fputs("<ul class=\"legend\">", out);
    for (size_t series = 0; series < names->count; series++) {
        fputs("<li><svg width=\"36\" height=\"12\" aria-hidden=\"true\">", out);
        begin_series(out, series);
        put_path(out, series, "0,6 36,6");
        put_marker(out, series, 18, 6);
        fprintf(out, "</g></svg> %s</li>", as_markup(names->items[series]));
    }
    fputs("</ul>\n", out);
}

/* The charts of a family share their axes, so that they can be compared at a glance. */
static void draw_family(page *to, const fc_results *results, const char *family) {
    timing_list timings = {0};
    fc_strings names = {0}, windows = {0};
    axis x = {INFINITY, -INFINITY, LEFT, WIDTH - RIGHT};
    axis y = {INFINITY, -INFINITY, HEIGHT - BOTTOM, TOP};
    FC_EACH (timing, results->timings) {
        if (!is_plotted(timing) || !words_equal(timing->family, family))
            continue;
        REPORT_PUSH(timings, *timing);
        words_add_once(&names, series_name(timing));
        words_add_once(&windows, timing->window);
        widen(&x, (double)timing->depth);
        widen(&y, within_range(timing->ns));
    }
    if (!timings.count || x.low >= x.high)
        return;
    qsort(timings.items, timings.count, sizeof *timings.items, by_depth);
    round_to_decades(&x);
    round_to_decades(&y);
    page_heading(
        to, phrase("Time per capture against depth%s%s", family ? ": " : "", family ? family : ""));
    fputs("<div class=\"charts\">", to->out);
    FC_EACH (window, windows)
        put_chart(to->out, &timings, *window, &names, x, y);
    fputs("</div>\n", to->out);
    put_legend(to->out, &names);
    page_sentence(
        to, TONE_QUIET,
        "Both axes are logarithmic, and bars show intervals. Wrong answers are left out.");
}

void draw_latency(page *to, const fc_results *results) {
    fc_strings families = {0};
    FC_EACH (timing, results->timings)
        words_add_once(&families, timing->family);
    FC_EACH (family, families)
        draw_family(to, results, *family);
}

static bool has_ratio(const fc_comparison *comparison) {
    return isfinite(comparison->ratio) && comparison->ratio > 0;
}

static void put_ratio(FILE *out, const fc_comparison *comparison, axis x, double y) {
    static const char *const colours[] = {[TONE_PLAIN] = "text",
                                          [TONE_GOOD] = "good",
                                          [TONE_BAD] = "bad",
                                          [TONE_UNSURE] = "unsure",
                                          [TONE_QUIET] = "quiet"};
    put_label(out, 0, y - 12, "start", words_shortened(compared_case_words(comparison), 42));
    put_label(out, WIDTH, y - 12, "end", comparison->verdict);
    fputs("<g class=\"axis\">", out);
    put_line(out, x.start, y, x.end, y);
    fputs("</g><g class=\"mark quiet\">", out);
    put_line(out, position(x, 1), y - 8, position(x, 1), y + 8);
    if (comparison->threshold > 0)
        fprintf(out, "<path class=\"threshold\" stroke-dasharray=\"3 2\" d=\"M%.1f %.1fv16\"/>",
                position(x, 1 + comparison->threshold), y - 8);
    fprintf(out, "</g><g class=\"mark\" style=\"color:var(--%s)\">",
            colours[verdict_tone(comparison->verdict)]);
    if (comparison->ratio_low > 0 && comparison->ratio_high > 0)
        fprintf(out, "<path class=\"interval\" d=\"M%.1f %.1fv8m0-4H%.1fm0-4v8\"/>",
                position(x, comparison->ratio_low), y - 4, position(x, comparison->ratio_high));
    put_marker(out, 0, position(x, comparison->ratio), y);
    fputs("</g>\n", out);
}

static void put_ratio_scale(FILE *out, axis x, double y) {
    double one = position(x, 1);
    fputs("<g class=\"axis\">", out);
    put_label(out, one, y, "middle", "0%");
    if (one - x.start > 60)
        put_label(out, x.start, y, "start", ratio_words(pow(10, x.low)));
    if (x.end - one > 60)
        put_label(out, x.end, y, "end", ratio_words(pow(10, x.high)));
    fputs("</g>", out);
}

static void draw_metric(FILE *out, const fc_results *results, const char *metric) {
    FC_LIST(fc_comparison) rows = {0};
    axis x = {log10(0.97), log10(1.03), 0, WIDTH};
    FC_EACH (each, results->comparisons) {
        if (!has_ratio(each) || !words_equal(each->metric, metric))
            continue;
        REPORT_PUSH(rows, *each);
        const double shown[] = {each->ratio, each->ratio_low, each->ratio_high,
                                1 + each->threshold};
        for (size_t i = 0; i < FC_COUNT(shown); i++)
            widen(&x, shown[i]);
    }
    double margin = (x.high - x.low) * 0.08;
    x.low -= margin;
    x.high += margin;
    size_t height = rows.count * RATIO_ROW + 20;
    fprintf(out, "<figure><figcaption>%s</figcaption><svg viewBox=\"0 0 %d %zu\" role=\"img\" ",
            as_markup(metric ? metric : ""), WIDTH, height);
    fputs("aria-label=\"Ratios of head to base\">", out);
    for (size_t row = 0; row < rows.count; row++)
        put_ratio(out, &rows.items[row], x, (double)(row + 1) * RATIO_ROW - 12);
    put_ratio_scale(out, x, (double)height - 6);
    fputs("</svg></figure>\n", out);
}

void draw_ratios(page *to, const fc_results *results) {
    fc_strings metrics = {0};
    FC_EACH (comparison, results->comparisons)
        if (has_ratio(comparison))
            words_add_once(&metrics, comparison->metric);
    if (!metrics.count)
        return;
    page_heading(to, "Head over base, against the threshold");
    fputs("<div class=\"charts\">", to->out);
    FC_EACH (metric, metrics)
        draw_metric(to->out, results, *metric);
    fputs("</div>\n", to->out);
    page_sentence(
        to, TONE_QUIET,
        "The dot is the ratio and the bar its interval, on a logarithmic scale. The solid "
        "tick is no change, and the dashed tick is the threshold.");
}
