/* Spans in lanes. Few are drawn one by one; many are first summed on a grid of spots. */
#include <math.h>

#include "base/memory.h"
#include "report/charts/canvas.h"

enum { MOST_ROWS = 100, MOST_SINGLE_SPANS = 1500, MOST_KINDS = 8, SPOT_WIDTH = 3 };

typedef struct board {
    const ew_canvas *canvas;
    const ew_gantt *gantt;
    ew_chart_scale time;
    size_t kinds, merged, rows, spots; /* `merged` lanes make a row */
    double top, row_height;
} board;

static bool is_drawn(const ew_gantt *gantt, const ew_chart_scale *time, const ew_gantt_span *span) {
    return span->lane < gantt->lanes && span->kind < ew_min(gantt->kind_count, MOST_KINDS) &&
           span->start <= span->end && ew_chart_scale_takes(time, span->start) &&
           ew_chart_scale_takes(time, span->end);
}

static ew_chart_scale cover(const ew_gantt *gantt) {
    ew_chart_scale time = ew_chart_scale_start(&gantt->time);
    for (const ew_gantt_span *span = gantt->spans; span < gantt->spans + gantt->count; span++)
        if (is_drawn(gantt, &time, span)) {
            ew_chart_scale_cover(&time, span->start);
            ew_chart_scale_cover(&time, span->end);
        }
    return time;
}

static void begin_kind(const board *chart, size_t kind) {
    fprintf(chart->canvas->out, "<path fill=\"none\" stroke=\"%s\" stroke-width=\"%.1f\" d=\"",
            ew_canvas_colour(ew_canvas_series_colour(&chart->gantt->kinds[kind], kind)),
            chart->row_height > 6 ? 0.8 * chart->row_height : chart->row_height);
}

static double middle_of(const board *chart, size_t row) {
    return chart->top + chart->row_height * ((double)row + 0.5);
}

static void draw_singly(const board *chart) {
    const ew_gantt *gantt = chart->gantt;
    for (size_t kind = 0; kind < chart->kinds; kind++) {
        begin_kind(chart, kind);
        for (const ew_gantt_span *span = gantt->spans; span < gantt->spans + gantt->count; span++) {
            if (span->kind != kind || !is_drawn(gantt, &chart->time, span))
                continue;
            double start = ew_chart_scale_at(&chart->time, span->start);
            double length = ew_chart_scale_at(&chart->time, span->end) - start;
            /* A hair's gap tells a span from the next. */
            fprintf(chart->canvas->out, "M%.1f %.1fh%.1f", start, middle_of(chart, span->lane),
                    fmax(length - 0.7, 0.7));
        }
        ew_canvas_end_path(chart->canvas);
    }
}

/* Adds an edge to a row of differences, whose running sum is the share of each spot that is
 * covered. So a span costs the same however long it is. */
static void add_edge(const board *chart, double *differences, double time, double sign) {
    double at = (ew_chart_scale_at(&chart->time, time) - chart->time.from) / SPOT_WIDTH;
    size_t spot = (size_t)at;
    differences[spot] += sign * (1 - (at - (double)spot));
    differences[spot + 1] += sign * (at - (double)spot);
}

/* The kind to show at each spot of a row, or `kinds` for none. Of kinds that fill at least half as
 * much as the fullest, the last wins, since it lies on top. */
static void choose_kinds(const board *chart, const double *differences, unsigned char *shown) {
    double cover[MOST_KINDS] = {0};
    for (size_t spot = 0; spot < chart->spots; spot++) {
        double fullest = 1e-6;
        for (size_t kind = 0; kind < chart->kinds; kind++) {
            cover[kind] += differences[kind * chart->spots + spot];
            fullest = fmax(fullest, cover[kind]);
        }
        shown[spot] = (unsigned char)chart->kinds;
        for (size_t kind = 0; kind < chart->kinds; kind++)
            if (cover[kind] >= fmax(1e-6, fullest / 2))
                shown[spot] = (unsigned char)kind;
    }
}

static void draw_runs(const board *chart, const unsigned char *shown, size_t kind) {
    begin_kind(chart, kind);
    for (size_t row = 0; row < chart->rows; row++, shown += chart->spots) {
        size_t drawn = 0;
        for (size_t spot = 0, end; spot < chart->spots; spot = end + 1) {
            for (end = spot; end < chart->spots && shown[end] == kind;)
                end++;
            if (end == spot)
                continue;
            if (drawn == 0)
                fprintf(chart->canvas->out, "M%.1f %.1f", chart->time.from, middle_of(chart, row));
            fprintf(chart->canvas->out, "m%zu 0h%zu", (spot - drawn) * SPOT_WIDTH,
                    (end - spot) * SPOT_WIDTH);
            drawn = end;
        }
    }
    ew_canvas_end_path(chart->canvas);
}

static void draw_summed(const board *chart) {
    const ew_gantt *gantt = chart->gantt;
    size_t row_size = chart->kinds * chart->spots;
    double *grid = ew_page_allocate(chart->canvas->page, chart->rows * row_size, sizeof *grid);
    unsigned char *shown = ew_page_allocate(chart->canvas->page, chart->rows, chart->spots);
    if (!grid || !shown)
        return;
    for (const ew_gantt_span *span = gantt->spans; span < gantt->spans + gantt->count; span++) {
        if (!is_drawn(gantt, &chart->time, span))
            continue;
        double *row = grid + span->lane / chart->merged * row_size + span->kind * chart->spots;
        add_edge(chart, row, span->start, 1);
        add_edge(chart, row, span->end, -1);
    }
    for (size_t row = 0; row < chart->rows; row++)
        choose_kinds(chart, grid + row * row_size, shown + row * chart->spots);
    for (size_t kind = 0; kind < chart->kinds; kind++)
        draw_runs(chart, shown, kind);
}

static const char *row_name(const board *chart, size_t row) {
    size_t lane = row * chart->merged;
    return chart->gantt->lane_names ? chart->gantt->lane_names[lane]
                                    : ew_page_format(chart->canvas->page, "%zu", lane + 1);
}

static size_t lanes_a_row(const ew_gantt *gantt) {
    return (gantt->lanes - 1) / MOST_ROWS + 1;
}

static double paint_gantt(const ew_canvas *canvas, const void *data) {
    const ew_gantt *gantt = data;
    board chart = {canvas, gantt, cover(gantt), ew_min(gantt->kind_count, MOST_KINDS),
                   .merged = lanes_a_row(gantt)};
    chart.rows = (gantt->lanes - 1) / chart.merged + 1;
    chart.row_height = fmin(24, floor(420 / (double)chart.rows));
    size_t stride = (size_t)ceil(16 / chart.row_height);
    double names = 0;
    for (size_t row = 0; row < chart.rows; row += stride)
        names = fmin(0.3 * canvas->width, fmax(names, ew_canvas_text_width(row_name(&chart, row))));
    chart.time.from = names + (gantt->lane_label ? 30 : 10);
    chart.time.to = canvas->width - 14;
    chart.spots = (size_t)(chart.time.to - chart.time.from) / SPOT_WIDTH + 3;
    ew_chart_scale_fit(&chart.time, fmax(4, (chart.time.to - chart.time.from) / 90), false);
    chart.top = 8 + ew_canvas_legend(canvas, gantt->kinds, chart.kinds, 0, true);
    double bottom = chart.top + chart.row_height * (double)chart.rows + 2;
    double height = ew_canvas_x_axis(canvas, &chart.time, chart.top, bottom);
    for (size_t row = 0; row < chart.rows; row += stride)
        ew_canvas_label(canvas, (ew_label){row_name(&chart, row), chart.time.from - 7,
                                           middle_of(&chart, row), EW_AT_END, .room = names});
    ew_canvas_label(canvas, (ew_label){gantt->lane_label, 8, (chart.top + bottom) / 2, EW_AT_MIDDLE,
                                       chart.top + bottom, .upright = true});
    if (chart.merged == 1 && gantt->count <= MOST_SINGLE_SPANS)
        draw_singly(&chart);
    else
        draw_summed(&chart);
    return height;
}

void ew_page_gantt(ew_page *page, const ew_gantt *gantt) {
    ew_chart_scale time = cover(gantt);
    if (time.low > time.high)
        return;
    ew_figure figure = gantt->figure;
    if (lanes_a_row(gantt) > 1)
        figure.caption =
            ew_page_format(page, "%s A row stands for %zu lanes, and is blank only where all are.",
                           figure.caption ? figure.caption : "", lanes_a_row(gantt));
    ew_page_figure(page, &figure, paint_gantt, gantt);
}
