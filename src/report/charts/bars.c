/* Bars with intervals. */
#include <math.h>

#include "base/memory.h"
#include "report/charts/canvas.h"

enum { BAR_HEIGHT = 14, ROW_HEIGHT = 24, WIDEST_VALUE = 170 };

static const char *shown_value(ew_page *page, const ew_bars *chart, const ew_bar *bar) {
    return bar->shown ? bar->shown
                      : ew_page_format(page, "%s",
                                       ew_chart_scale_show(chart->axis.ticks, bar->value).text);
}

static void draw_bar(const ew_canvas *canvas, const ew_chart_scale *scale, const ew_bar *bar,
                     double y) {
    if (!ew_chart_scale_takes(scale, bar->value))
        return;
    bool from_zero = scale->low <= 0 && scale->high >= 0;
    double end = ew_chart_scale_at(scale, bar->value), start = ew_chart_scale_at(scale, 0);
    if (from_zero)
        ew_canvas_box(canvas, start, y - BAR_HEIGHT / 2.0, end - start, BAR_HEIGHT,
                      ew_canvas_colour(bar->colour));
    if (bar->low < bar->high)
        fprintf(canvas->out,
                "<path fill=\"none\" stroke=\"#1b2430\" stroke-width=\"1.3\" "
                "d=\"M%.1f %.1fv8m0-4H%.1fm0-4v8\"/>",
                ew_chart_scale_at(scale, bar->low), y - 4, ew_chart_scale_at(scale, bar->high));
    if (!from_zero)
        fprintf(canvas->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"5.5\" fill=\"%s\"/>", end, y,
                ew_canvas_colour(bar->colour));
}

static ew_chart_scale cover(const ew_bars *chart, size_t count) {
    ew_chart_scale scale = ew_chart_scale_start(&chart->axis);
    scale.axis.from_zero = !(chart->axis.low < chart->axis.high);
    for (const ew_bar *bar = chart->bars; bar < chart->bars + count; bar++) {
        ew_chart_scale_cover(&scale, bar->value);
        ew_chart_scale_cover(&scale, bar->low < bar->high ? bar->low : NAN);
        ew_chart_scale_cover(&scale, bar->low < bar->high ? bar->high : NAN);
    }
    return scale;
}

static double paint_bars(const ew_canvas *canvas, const void *data) {
    const ew_bars *chart = data;
    size_t count = ew_min(chart->count, EW_MOST_BARS);
    double names = 0, values = 0;
    for (const ew_bar *bar = chart->bars; bar < chart->bars + count; bar++) {
        names = fmax(names, ew_canvas_text_width(bar->label));
        values = fmax(values, ew_canvas_text_width(shown_value(canvas->page, chart, bar)));
    }
    values = fmin(values, WIDEST_VALUE);
    /* Where names and values would leave the bars no room, they take a line above each. */
    bool above = canvas->width <= EW_NARROW && names + values > 0.5 * canvas->width;
    names = above ? canvas->width - values - 26 : fmin(names, 0.36 * canvas->width);
    ew_chart_scale scale = cover(chart, count);
    bool marked = chart->mark_name && ew_chart_scale_takes(&scale, chart->mark);
    ew_chart_scale_cover(&scale, marked ? chart->mark : NAN);
    scale.from = above ? 16 : fmax(names + 10, 16);
    scale.to = canvas->width - (above ? 16 : values + 16);
    ew_chart_scale_fit(&scale, fmax(3, (scale.to - scale.from) / 80), true);
    ew_series mark = {chart->mark_name, EW_UPRIGHT, EW_BLACK, .x = {&chart->mark, 1}};
    double top = 4 + ew_canvas_legend(canvas, &mark, marked, above ? 0 : scale.from, false);
    double row = ROW_HEIGHT + (above ? EW_LINE_HEIGHT : 0), bottom = top + row * (double)count + 2;
    double height = ew_canvas_x_axis(canvas, &scale, top, bottom);
    for (size_t i = 0; i < count; i++) {
        const ew_bar *bar = &chart->bars[i];
        double y = top + row * (double)(i + 1) - ROW_HEIGHT / 2.0;
        double line = above ? y - EW_LINE_HEIGHT : y;
        ew_canvas_label(canvas, (ew_label){bar->label, above ? scale.from : scale.from - 8, line,
                                           above ? EW_AT_START : EW_AT_END, .room = names});
        ew_canvas_label(canvas, (ew_label){shown_value(canvas->page, chart, bar), canvas->width - 2,
                                           line, EW_AT_END, .room = values});
        draw_bar(canvas, &scale, bar, y);
    }
    if (marked) {
        ew_canvas_begin_line(canvas, mark.stroke, mark.colour);
        fprintf(canvas->out, "M%.1f %.1fV%.1f", ew_chart_scale_at(&scale, chart->mark), top,
                bottom);
        ew_canvas_end_path(canvas);
    }
    return height;
}

void ew_page_bars(ew_page *page, const ew_bars *bars) {
    ew_chart_scale scale = cover(bars, ew_min(bars->count, EW_MOST_BARS));
    if (scale.low > scale.high)
        return;
    ew_page_figure(page, &bars->figure, paint_bars, bars);
    if (bars->count > EW_MOST_BARS)
        ew_page_detail(page, "The figure leaves out the last %zu bars.",
                       bars->count - EW_MOST_BARS);
}
