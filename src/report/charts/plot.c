/* Lines, areas and points on two axes. */
#include <math.h>

#include "base/memory.h"
#include "report/charts/canvas.h"

/* Points that share a square of SPOT pixels share a mark. A crowd has squares of twice that. */
enum {
    SPOT = 4,
    SPOTS_ACROSS = EW_WIDE / SPOT + 1,
    MOST_MARKS_ON_LINE = 80,
    MOST_RULES = 64,
    CROWD = 5000
};

/* A plot whose areas are stacked, and whose ranges are known. */
typedef struct prepared_plot {
    const ew_plot *plot;
    ew_series *series;
    ew_chart_scale x, y;
} prepared_plot;

typedef struct frame {
    const ew_canvas *canvas;
    ew_chart_scale x, y;
} frame;

/* Draws a path, keeping of the points in one column of pixels the first, the last and the two
 * extremes. */
typedef struct pen {
    FILE *out;
    bool down, steps;
    size_t waiting;
    double x, least, most, last;
} pen;

static void flush_column(pen *path) {
    if (path->waiting > 1)
        fprintf(path->out, "V%.1fV%.1f", path->least, path->most);
    if (path->waiting > 0)
        fprintf(path->out, "V%.1f", path->last);
    path->waiting = 0;
}

static void draw_to(pen *path, double x, double y) {
    if (path->down && fabs(x - path->x) < 1) {
        path->waiting++;
        path->least = fmin(path->least, y);
        path->most = fmax(path->most, y);
        path->last = y;
        return;
    }
    flush_column(path);
    fprintf(path->out,
            !path->down   ? "M%.1f %.1f"
            : path->steps ? "H%.1fV%.1f"
                          : "L%.1f %.1f",
            x, y);
    path->down = true;
    path->x = x;
    path->least = path->most = y;
}

static bool holds_point(const ew_chart_scale *x_scale, const ew_chart_scale *y_scale, ew_values x,
                        ew_values y, size_t i) {
    return i < x.count && i < y.count && ew_chart_scale_takes(x_scale, x.at[i]) &&
           ew_chart_scale_takes(y_scale, y.at[i]);
}

/* A gap lifts the pen if `broken` and the gap is wide enough to see. */
static void trace(const frame *box, pen *path, ew_values x, ew_values y, bool backwards,
                  bool broken) {
    bool gap = false;
    for (size_t step = 0; step < x.count; step++) {
        size_t i = backwards ? x.count - 1 - step : step;
        if (!holds_point(&box->x, &box->y, x, y, i)) {
            gap = true;
            continue;
        }
        double across = ew_chart_scale_at(&box->x, x.at[i]);
        if (gap && broken && fabs(across - path->x) >= SPOT)
            path->down = false;
        gap = false;
        draw_to(path, across, ew_chart_scale_at(&box->y, y.at[i]));
    }
    flush_column(path);
}

static void draw_band(const frame *box, const ew_series *series) {
    bool area = series->stroke == EW_AREA;
    fprintf(box->canvas->out, "<path fill=\"%s\" %s d=\"", ew_canvas_colour(series->colour),
            area ? "stroke=\"#fff\" stroke-width=\".8\"" : "fill-opacity=\".16\"");
    pen path = {.out = box->canvas->out};
    trace(box, &path, series->x, series->high, false, false);
    trace(box, &path, series->x, series->low, true, false);
    ew_canvas_end_path(box->canvas);
}

static void draw_marks(const frame *box, const ew_series *series, bool whiskers) {
    const ew_canvas *canvas = box->canvas;
    bool(*taken)[SPOTS_ACROSS] = ew_page_allocate(canvas->page, SPOTS_ACROSS, sizeof *taken);
    size_t side = series->x.count > CROWD ? 2 * SPOT : SPOT;
    if (whiskers)
        fprintf(canvas->out, "<path fill=\"none\" stroke-width=\"1.5\" stroke=\"%s\" d=\"",
                ew_canvas_colour(series->colour));
    else
        ew_canvas_begin_marks(canvas, series->stroke, series->colour);
    for (size_t i = 0; taken && i < series->x.count; i++) {
        if (!holds_point(&box->x, &box->y, series->x, series->y, i))
            continue;
        double x = ew_chart_scale_at(&box->x, series->x.at[i]),
               y = ew_chart_scale_at(&box->y, series->y.at[i]);
        bool *spot = &taken[(size_t)(y - box->y.to + 0.5) / side][(size_t)x / side];
        if (!*spot && !whiskers)
            ew_canvas_mark(canvas, series->stroke, series->colour, x, y);
        else if (!*spot && holds_point(&box->y, &box->y, series->low, series->high, i))
            fprintf(canvas->out, "M%.1f %.1fh6m-3 0V%.1fm-3 0h6", x - 3,
                    ew_chart_scale_at(&box->y, series->low.at[i]),
                    ew_chart_scale_at(&box->y, series->high.at[i]));
        *spot = true;
    }
    ew_canvas_end_path(canvas);
}

static void draw_rules(const frame *box, const ew_series *series) {
    bool level = series->stroke == EW_LEVEL;
    const ew_chart_scale *own = level ? &box->y : &box->x, *other = level ? &box->x : &box->y;
    ew_values values = level ? series->y : series->x;
    ew_canvas_begin_line(box->canvas, series->stroke, series->colour);
    for (size_t i = 0; i < ew_min(values.count, MOST_RULES); i++) {
        if (!ew_chart_scale_takes(own, values.at[i]))
            continue;
        double at = ew_chart_scale_at(own, values.at[i]);
        if (level)
            fprintf(box->canvas->out, "M%.1f %.1fH%.1f", other->from, at, other->to);
        else
            fprintf(box->canvas->out, "M%.1f %.1fV%.1f", at, other->from, other->to);
    }
    ew_canvas_end_path(box->canvas);
}

static bool is_line(const ew_series *series) {
    return series->stroke == EW_LINE || series->stroke == EW_STEPS;
}

static void draw_series(const frame *box, const ew_series *series) {
    if (series->stroke == EW_LEVEL || series->stroke == EW_UPRIGHT) {
        draw_rules(box, series);
    } else if (is_line(series)) {
        ew_canvas_begin_line(box->canvas, series->stroke, series->colour);
        pen path = {.out = box->canvas->out, .steps = series->stroke == EW_STEPS};
        trace(box, &path, series->x, series->y, false, true);
        ew_canvas_end_path(box->canvas);
        if (series->x.count == 1 || (series->marked && series->x.count <= MOST_MARKS_ON_LINE))
            draw_marks(box, series, false);
    } else if (series->stroke != EW_AREA) {
        if (series->low.count)
            draw_marks(box, series, true);
        draw_marks(box, series, false);
    }
}

/* A line may run from edge to edge, but a point or a rule there would be lost. */
static bool needs_margins(const ew_plot *plot) {
    for (size_t i = 0; i < plot->count; i++)
        if (plot->series[i].stroke == EW_POINTS || plot->series[i].stroke == EW_UPRIGHT)
            return true;
    return false;
}

static double paint_plot(const ew_canvas *canvas, const void *chart) {
    const prepared_plot *prepared = chart;
    const ew_plot *plot = prepared->plot;
    frame box = {canvas, prepared->x, prepared->y};
    ew_chart_scale_fit(&box.y, 5, true);
    double left = 0;
    for (size_t i = 0; i < box.y.count; i++)
        left = fmax(left, ew_canvas_text_width(box.y.labels[i].text));
    box.x.from = fmin(left, 110) + (plot->y.label ? 30 : 10);
    box.x.to = canvas->width - 14;
    double across = box.x.to - box.x.from;
    ew_chart_scale_fit(&box.x, fmax(4, across / 90), needs_margins(plot));
    bool wide = canvas->width > EW_NARROW;
    box.y.to =
        10 + ew_canvas_legend(canvas, prepared->series, plot->count, wide ? box.x.from : 0, false);
    box.y.from = box.y.to + (plot->square ? fmin(across, 420) : wide ? 260 : 210);
    ew_canvas_y_axis(canvas, &box.y, box.x.from, box.x.to);
    double height = ew_canvas_x_axis(canvas, &box.x, box.y.to, box.y.from);
    for (const ew_series *series = prepared->series; series < prepared->series + plot->count;
         series++)
        if ((is_line(series) || series->stroke == EW_AREA) && series->low.count)
            draw_band(&box, series);
    for (size_t i = 0; i < plot->count; i++)
        if (prepared->series[i].x.count || prepared->series[i].y.count)
            draw_series(&box, &prepared->series[i]);
    return height;
}

/* Gives an area its two edges. `below` is the top edge of the areas so far. */
static void stack(ew_page *page, ew_series *area, ew_values *below) {
    size_t count = ew_min(area->x.count, area->y.count);
    double *edges = ew_page_allocate(page, 2 * count, sizeof *edges);
    if (!edges)
        return;
    for (size_t i = 0; i < count; i++) {
        edges[i] = i < below->count ? below->at[i] : 0;
        edges[count + i] = edges[i] + (isfinite(area->y.at[i]) ? area->y.at[i] : 0);
    }
    area->low = (ew_values){edges, count};
    area->high = area->y = *below = (ew_values){edges + count, count};
}

/* Says whether the series has a point. */
static bool cover(prepared_plot *prepared, const ew_series *series) {
    for (size_t i = 0; series->stroke == EW_LEVEL && i < series->y.count; i++)
        ew_chart_scale_cover(&prepared->y, series->y.at[i]);
    for (size_t i = 0; series->stroke == EW_UPRIGHT && i < series->x.count; i++)
        ew_chart_scale_cover(&prepared->x, series->x.at[i]);
    bool found = false;
    for (size_t i = 0; i < series->x.count; i++) {
        if (!holds_point(&prepared->x, &prepared->y, series->x, series->y, i))
            continue;
        found = true;
        ew_chart_scale_cover(&prepared->x, series->x.at[i]);
        ew_chart_scale_cover(&prepared->y, series->y.at[i]);
        ew_chart_scale_cover(&prepared->y, i < series->low.count ? series->low.at[i] : NAN);
        ew_chart_scale_cover(&prepared->y, i < series->high.count ? series->high.at[i] : NAN);
    }
    return found;
}

/* A level at the foot of the range would hide in the axis. */
static void lift_levels(prepared_plot *prepared) {
    ew_chart_scale *y = &prepared->y;
    for (size_t i = 0; prepared->series && i < prepared->plot->count; i++) {
        const ew_series *series = &prepared->series[i];
        if (series->stroke == EW_LEVEL && series->y.count && series->y.at[0] == y->low &&
            !y->axis.log)
            ew_chart_scale_cover(y, y->low - (y->high - y->low) / 100);
    }
}

static bool has_number(ew_values values) {
    for (size_t i = 0; i < values.count; i++)
        if (isfinite(values.at[i]))
            return true;
    return false;
}

void ew_page_plot(ew_page *page, const ew_plot *plot) {
    prepared_plot prepared = {plot, ew_page_allocate(page, plot->count, sizeof(ew_series)),
                              ew_chart_scale_start(&plot->x), ew_chart_scale_start(&plot->y)};
    ew_values below = {0};
    bool any = false;
    for (size_t i = 0; prepared.series && i < plot->count; i++) {
        ew_series *series = &prepared.series[i];
        *series = plot->series[i];
        series->colour = ew_canvas_series_colour(series, i);
        if (series->stroke == EW_AREA)
            stack(page, series, &below);
        if (cover(&prepared, series))
            any = true;
        else if (!(series->stroke == EW_LEVEL && has_number(series->y)) &&
                 !(series->stroke == EW_UPRIGHT && has_number(series->x)))
            *series = (ew_series){0};
    }
    lift_levels(&prepared);
    if (any)
        ew_page_figure(page, &plot->figure, paint_plot, &prepared);
}
