/* A grid of shades of one blue, which also reads in grey, or of blue and red. */
#include <math.h>

#include "base/memory.h"
#include "report/charts/canvas.h"

enum { MOST_CELLS_ACROSS = 50, KEY_STEPS = 10, KEY_STEP_WIDTH = 9, WIDEST_NAME = 110 };

/* Rows or columns, `merged` to a cell. */
typedef struct side {
    size_t merged, cells;
    double start, step;
} side;

static ew_digits tint(const ew_heat_map *map, double shade) {
    static const double light[] = {243, 248, 252}, blue[] = {0, 70, 125}, red[] = {178, 56, 0};
    const double *dark = map->reach > 0 && shade > 0.5 ? red : blue;
    shade = map->reach > 0 ? fabs(2 * shade - 1) : shade;
    unsigned parts[3];
    for (int i = 0; i < 3; i++)
        parts[i] = (unsigned)(light[i] + (dark[i] - light[i]) * fmin(1, fmax(0, shade)));
    ew_digits colour;
    snprintf(colour.text, sizeof colour.text, "#%02x%02x%02x", parts[0], parts[1], parts[2]);
    return colour;
}

static ew_chart_scale range_of(const ew_heat_map *map) {
    ew_chart_scale range = ew_chart_scale_start(&(ew_axis){0});
    for (size_t i = 0; i < map->rows * map->columns; i++)
        ew_chart_scale_cover(&range, map->values[i]);
    if (map->reach > 0 && range.low <= range.high) {
        range.low = -map->reach;
        range.high = map->reach;
    }
    return range;
}

static double widest_name(const char *const *names, size_t count) {
    double width = 0;
    for (size_t i = 0; names && i < count; i++)
        width = fmax(width, ew_canvas_text_width(names[i]));
    return fmin(width, WIDEST_NAME);
}

static side divide(size_t count, double start, double room, double longest) {
    size_t merged = ew_max(1, ew_divide_up(count, MOST_CELLS_ACROSS));
    size_t cells = ew_divide_up(count, merged);
    return (side){merged, cells, start, fmin(longest, room / (double)cells)};
}

/* The mean of what a cell stands for; NaN if that is only gaps. */
static double mean_in(const ew_heat_map *map, const double *values, const side *down,
                      const side *across, size_t row, size_t column) {
    double sum = 0, count = 0;
    for (size_t i = row * down->merged; i < ew_min(map->rows, (row + 1) * down->merged); i++)
        for (size_t j = column * across->merged;
             j < ew_min(map->columns, (column + 1) * across->merged); j++)
            if (isfinite(values[i * map->columns + j])) {
                sum += values[i * map->columns + j];
                count++;
            }
    return sum / count;
}

static void draw_cells(const ew_canvas *canvas, const ew_heat_map *map, const ew_chart_scale *range,
                       const side *down, const side *across) {
    double gap = map->reach == 0 && fmin(down->step, across->step) > 12 ? 1.5 : 0;
    double widest = fmax(ew_canvas_text_width(ew_chart_scale_show(map->ticks, range->low).text),
                         ew_canvas_text_width(ew_chart_scale_show(map->ticks, range->high).text));
    for (size_t row = 0; row < down->cells; row++) {
        for (size_t column = 0; column < across->cells; column++) {
            double value = mean_in(map, map->values, down, across, row, column);
            double shade = map->shades ? mean_in(map, map->shades, down, across, row, column)
                                       : (value - range->low) / (range->high - range->low);
            double x = across->start + across->step * (double)column;
            double y = down->start + down->step * (double)row;
            if (isnan(value))
                continue;
            ew_canvas_box(canvas, x, y, across->step - gap, down->step - gap,
                          tint(map, shade).text);
            if (map->reach == 0 && down->step >= 15 && widest + 3 <= across->step)
                ew_canvas_label(canvas,
                                (ew_label){ew_chart_scale_show(map->ticks, value).text,
                                           x + (across->step - gap) / 2, y + (down->step - gap) / 2,
                                           EW_AT_MIDDLE, .white = shade > 0.62});
        }
    }
}

/* Names as many cells as have room, with `label` as the pattern. */
static void name_cells(const ew_canvas *canvas, const char *const *names, const side *along,
                       bool columns, ew_label label) {
    size_t stride = (size_t)ceil(14 / along->step);
    for (size_t i = 0; names && i < along->cells; i += stride) {
        label.text = names[i * along->merged];
        *(columns ? &label.x : &label.y) = along->start + along->step * ((double)i + 0.5);
        ew_canvas_label(canvas, label);
    }
}

static void name_spans(const ew_canvas *canvas, const ew_heat_map *map, const side *across,
                       double y) {
    double step = across->step / (double)across->merged;
    for (size_t first = 0, end; map->column_names && first < map->columns; first = end) {
        for (end = first + 1; end < map->columns && !map->column_names[end];)
            end++;
        double room = step * (double)(end - first);
        if (room >= 20)
            ew_canvas_label(canvas, (ew_label){map->column_names[first],
                                               across->start + step * (double)first + room / 2, y,
                                               EW_AT_MIDDLE, .room = room - 2});
    }
}

static double draw_key(const ew_canvas *canvas, const ew_heat_map *map,
                       const ew_chart_scale *range) {
    ew_digits low = map->shades ? ew_show_percent(0) : ew_chart_scale_show(map->ticks, range->low);
    ew_digits high =
        map->shades ? ew_show_percent(1) : ew_chart_scale_show(map->ticks, range->high);
    double end = canvas->width - 8 - ew_canvas_text_width(high.text);
    double start = end - KEY_STEPS * KEY_STEP_WIDTH;
    double room = start - 14 - ew_canvas_text_width(low.text);
    double slack = fmax(0, room - ew_canvas_text_width(map->key));
    ew_canvas_label(canvas, (ew_label){map->key, 0, 10, .room = fmax(room, 20)});
    ew_canvas_label(canvas, (ew_label){low.text, start - slack - 4, 10, .anchor = EW_AT_END});
    for (int i = 0; i < KEY_STEPS; i++)
        ew_canvas_box(canvas, start - slack + i * KEY_STEP_WIDTH, 4, KEY_STEP_WIDTH, 12,
                      tint(map, i / (KEY_STEPS - 1.0)).text);
    ew_canvas_label(canvas, (ew_label){.text = high.text, .x = end - slack + 4, .y = 10});
    return 30;
}

static double paint_heat_map(const ew_canvas *canvas, const void *chart) {
    const ew_heat_map *map = chart;
    ew_chart_scale range = range_of(map);
    double row_names = widest_name(map->row_names, map->rows);
    double column_names = map->reach > 0 ? 0 : widest_name(map->column_names, map->columns);
    double left = row_names + (map->row_label ? 30 : 8);
    double top = map->key ? draw_key(canvas, map, &range) : 4;
    side across = divide(map->columns, left, canvas->width - left - 4, 140);
    side down =
        divide(map->rows, top, fmax(280, fmin(map->reach > 0 ? 900 : 640, 18 * (double)map->rows)),
               map->reach > 0              ? 20
               : map->rows == map->columns ? fmax(across.step, 15)
                                           : 30);
    draw_cells(canvas, map, &range, &down, &across);
    double bottom = top + down.step * (double)down.cells;
    bool upright = map->reach == 0 && column_names > across.step - 4;
    name_cells(canvas, map->row_names, &down, false,
               (ew_label){.x = left - 6, .anchor = EW_AT_END, .room = row_names});
    if (map->reach > 0)
        name_spans(canvas, map, &across, bottom + 11);
    else
        name_cells(canvas, map->column_names, &across, true,
                   (ew_label){.y = bottom + (upright ? 5 : 11),
                              .anchor = upright ? EW_AT_END : EW_AT_MIDDLE,
                              .room = column_names,
                              .upright = upright});
    ew_canvas_label(canvas, (ew_label){map->row_label, 8, (top + bottom) / 2, EW_AT_MIDDLE,
                                       bottom + top, .upright = true});
    bottom += upright ? column_names + 8 : 22;
    ew_canvas_label(canvas,
                    (ew_label){map->column_label, left + across.step * (double)across.cells / 2,
                               bottom + 11, .anchor = EW_AT_MIDDLE});
    return bottom + (map->column_label ? 24 : 0);
}

void ew_page_heat_map(ew_page *page, const ew_heat_map *map) {
    ew_chart_scale range = range_of(map);
    if (range.low <= range.high)
        ew_page_figure(page, &map->figure, paint_heat_map, map);
}
