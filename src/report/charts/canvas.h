/* What the charts draw with. Lengths are pixels, from the top left. */
#ifndef EW_REPORT_CANVAS_H
#define EW_REPORT_CANVAS_H

#include "report/charts/scale.h"
#include "report/html/html.h"

enum { EW_WIDE = 760, EW_NARROW = 360, EW_LINE_HEIGHT = 18 };

typedef struct ew_canvas {
    ew_page *page;
    FILE *out;
    double width;
} ew_canvas;

/* Draws `chart` across the canvas, and gives the height that it took. */
typedef double ew_painter(const ew_canvas *canvas, const void *chart);

void ew_page_figure(ew_page *page, const ew_figure *figure, ew_painter *paint, const void *chart);

typedef enum ew_anchor { EW_AT_START, EW_AT_MIDDLE, EW_AT_END } ew_anchor;

typedef struct ew_label {
    const char *text; /* NULL draws nothing */
    double x, y;      /* y is the middle of the line */
    ew_anchor anchor;
    double room; /* longer text is cut; 0 is the canvas's width */
    bool upright, white;
} ew_label;

void ew_canvas_label(const ew_canvas *canvas, ew_label label);
/* A generous guess, as the reader's font is unknown. */
double ew_canvas_text_width(const char *text);

const char *ew_canvas_colour(ew_colour colour);
/* The colour of the series at `index`, which may have left the choice to the chart. */
ew_colour ew_canvas_series_colour(const ew_series *series, size_t index);

void ew_canvas_box(const ew_canvas *canvas, double x, double y, double width, double height,
                   const char *fill);
/* Opens a path in the series' own colour and dashes. Write its data, then end it. */
void ew_canvas_begin_line(const ew_canvas *canvas, ew_stroke stroke, ew_colour colour);
/* The same for marks, each of which ew_canvas_mark adds. */
void ew_canvas_begin_marks(const ew_canvas *canvas, ew_stroke stroke, ew_colour colour);
void ew_canvas_mark(const ew_canvas *canvas, ew_stroke stroke, ew_colour colour, double x,
                    double y);
void ew_canvas_end_path(const ew_canvas *canvas);

/* Lists the named series from the top, and gives the height that they took. With `as_areas`, each
 * has a box. */
double ew_canvas_legend(const ew_canvas *canvas, const ew_series *series, size_t count, double left,
                        bool as_areas);
/* Draws grid lines between `top` and `bottom`, and the axis below. Gives its lower edge. */
double ew_canvas_x_axis(const ew_canvas *canvas, const ew_chart_scale *scale, double top,
                        double bottom);
/* Draws grid lines between `left` and `right`, and the axis to their left. */
void ew_canvas_y_axis(const ew_canvas *canvas, const ew_chart_scale *scale, double left,
                      double right);

#endif
