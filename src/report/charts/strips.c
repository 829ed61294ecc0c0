/* Small box plots with the rows as dots, in a grid. */
#include <math.h>

#include "base/memory.h"
#include "base/sort.h"
#include "report/charts/canvas.h"

enum { STRIP = 24, TITLE = 22, AXIS = 30, MARGIN = 16, MOST_DOTS = 100 /* of one group */ };

double ew_chart_jitter(size_t index) {
    return fmod((double)index * 0.6180339887, 1) - 0.5;
}

/* One group's values of one variable, in the order of the rows and in rising order. */
typedef struct strip {
    double *values;
    ew_sort_item *order;
    size_t count;
} strip;

static void gather(const ew_strips *chart, const ew_chart_scale *scale, ew_values values,
                   size_t group, strip *own) {
    own->count = 0;
    for (size_t row = 0; row < ew_min(values.count, chart->group_of.count); row++) {
        if (chart->group_of.at[row] != (double)group ||
            !ew_chart_scale_takes(scale, values.at[row]))
            continue;
        own->values[own->count] = values.at[row];
        own->order[own->count] =
            (ew_sort_item){ew_sort_key64(values.at[row]), (uint32_t)own->count};
        own->count++;
    }
    ew_sort(own->order, own->order + own->count, own->count);
}

static double quantile(const strip *own, double share) {
    double place = share * (double)(own->count - 1), below = floor(place);
    double low = own->values[own->order[(size_t)below].index];
    return low + (place - below) * (own->values[own->order[(size_t)ceil(place)].index] - low);
}

static void draw_strip(const ew_canvas *canvas, const ew_chart_scale *scale, const strip *own,
                       ew_colour colour, double y) {
    fprintf(canvas->out,
            "<path fill=\"none\" stroke=\"%s\" stroke-opacity=\".7\" stroke-width=\"4.5\" "
            "stroke-linecap=\"round\" d=\"",
            ew_canvas_colour(colour));
    size_t dots = ew_min(own->count, MOST_DOTS);
    for (size_t i = 0; i < dots; i++) {
        size_t rank = dots == 1 ? 0 : i * (own->count - 1) / (dots - 1);
        fprintf(canvas->out, "M%.1f %.0fh.1",
                ew_chart_scale_at(scale, own->values[own->order[rank].index]),
                y + (STRIP - 11) * ew_chart_jitter(own->order[rank].index));
    }
    ew_canvas_end_path(canvas);
    double left = ew_chart_scale_at(scale, quantile(own, 0.25)), top = y - STRIP / 2.0 + 3;
    fprintf(canvas->out,
            "<path fill=\"none\" stroke=\"#1b2430\" d=\"M%.1f %.1fH%.1fv%dH%.1fzM%.1f %.1fv%d\"/>",
            left, top, ew_chart_scale_at(scale, quantile(own, 0.75)), STRIP - 6, left,
            ew_chart_scale_at(scale, quantile(own, 0.5)), top, STRIP - 6);
}

static void draw_variable(const ew_canvas *cell, const ew_strips *chart, size_t index, double left,
                          double top, strip *room) {
    ew_values values = chart->values[index];
    ew_chart_scale scale = ew_chart_scale_start(&(ew_axis){0});
    for (size_t row = 0; row < values.count; row++)
        ew_chart_scale_cover(&scale, values.at[row]);
    double slack = (scale.high - scale.low) / 30;
    ew_chart_scale_cover(&scale, scale.low - slack);
    ew_chart_scale_cover(&scale, scale.high + slack);
    scale.from = left + MARGIN;
    scale.to = cell->width - MARGIN;
    ew_chart_scale_fit(&scale, 3, false);
    /* A label must not reach into the plot to the left. */
    if (scale.count && ew_chart_scale_at(&scale, scale.ticks[0]) <
                           left + ew_canvas_text_width(scale.labels[0].text) / 2)
        scale.labels[0].text[0] = '\0';
    ew_canvas_label(
        cell, (ew_label){chart->names[index], scale.from, top + 10, .room = scale.to - scale.from});
    ew_canvas_x_axis(cell, &scale, top + TITLE, top + TITLE + STRIP * (double)chart->groups);
    for (size_t group = 0; group < chart->groups; group++) {
        gather(chart, &scale, values, group, room);
        if (room->count)
            draw_strip(cell, &scale, room, (ew_colour)(EW_BLUE + group),
                       top + TITLE + STRIP * ((double)group + 0.5));
    }
}

static double paint_strips(const ew_canvas *canvas, const void *data) {
    const ew_strips *chart = data;
    ew_series legend[EW_MOST_STRIP_GROUPS];
    for (size_t i = 0; i < chart->groups; i++)
        legend[i] = (ew_series){.name = chart->group_names[i]};
    double top = ew_canvas_legend(canvas, legend, chart->groups, MARGIN - 7, true);
    double height = TITLE + STRIP * (double)chart->groups + AXIS;
    size_t across = canvas->width > EW_NARROW ? 3 : 2, rows = chart->group_of.count;
    double width = canvas->width / (double)across;
    strip room = {ew_page_allocate(canvas->page, rows, sizeof *room.values),
                  ew_page_allocate(canvas->page, 2 * rows, sizeof *room.order), 0};
    for (size_t i = 0; room.values && room.order && i < chart->count; i++) {
        size_t line = i / across;
        double left = width * (double)(i % across);
        draw_variable(&(ew_canvas){canvas->page, canvas->out, left + width}, chart, i, left,
                      top + height * (double)line, &room);
    }
    return top + height * (double)ew_divide_up(chart->count, across);
}

void ew_page_strips(ew_page *page, const ew_strips *strips) {
    if (strips->count && strips->groups && strips->groups <= EW_MOST_STRIP_GROUPS)
        ew_page_figure(page, &strips->figure, paint_strips, strips);
}
