/* Figures. Each is drawn as SVG for a wide screen, for a narrow one and for saving. Its size is
 * bounded by its pixels, not by its data. Values that cannot be drawn are gaps, and a chart without
 * any value is left out. Fields left zero take a default. */
#ifndef EW_REPORT_CHART_H
#define EW_REPORT_CHART_H

#include "report/values.h"

typedef struct ew_figure {
    const char *title;
    const char *caption; /* may be NULL */
    bool half;           /* two such figures stand side by side on a wide screen */
} ew_figure;

typedef enum ew_ticks {
    EW_TICKS_PLAIN,
    EW_TICKS_WHOLE,
    EW_TICKS_PERCENT, /* of values from 0 to 1 */
    EW_TICKS_BYTES    /* powers of two, on a log axis */
} ew_ticks;

typedef struct ew_axis {
    const char *label; /* with its unit */
    ew_ticks ticks;
    bool log, from_zero;
    double low, high; /* fixed if low < high */
} ew_axis;

/* After Okabe and Ito, for colour-blind readers. Lines and points also differ by dash and shape. */
typedef enum ew_colour {
    EW_NEXT_COLOUR,
    EW_BLUE,
    EW_ORANGE,
    EW_GREEN,
    EW_PURPLE,
    EW_SKY,
    EW_RED,
    EW_YELLOW,
    EW_BLACK,
    EW_GREY
} ew_colour;

typedef enum ew_stroke {
    EW_LINE,   /* `low` and `high` make a band */
    EW_STEPS,  /* a value holds until the next x, as on a front */
    EW_AREA,   /* stacked on the areas before it, whose x it must share */
    EW_POINTS, /* `low` and `high` make whiskers */
    EW_CHOICE, /* points in a ring */
    EW_LEVEL,  /* a thin line across the plot at each y */
    EW_UPRIGHT /* a thin line up the plot at each x */
} ew_stroke;

typedef struct ew_series {
    const char *name; /* NULL keeps it out of the legend */
    ew_stroke stroke;
    ew_colour colour;
    bool marked; /* a line or steps with a mark at each point */
    ew_values x, y, low, high;
} ew_series;

typedef struct ew_plot {
    ew_figure figure;
    ew_axis x, y;
    const ew_series *series; /* later ones lie on top; empty ones are skipped */
    size_t count;
    bool square;
} ew_plot;

void ew_page_plot(ew_page *page, const ew_plot *plot);

typedef struct ew_bar {
    const char *label;
    double value, low, high; /* an interval is drawn if low < high */
    const char *shown;       /* the value as text; by default as the axis has it */
    ew_colour colour;        /* blue by default */
} ew_bar;

enum { EW_MOST_BARS = 100 };

/* Bars that lie one below another, from zero. On a log or fixed axis without zero they are dots. */
typedef struct ew_bars {
    ew_figure figure;
    ew_axis axis;
    const ew_bar *bars; /* a line says how many lie past EW_MOST_BARS */
    size_t count;
    const char *mark_name; /* if not NULL, a line crosses the bars at `mark` */
    double mark;
} ew_bars;

void ew_page_bars(ew_page *page, const ew_bars *bars);

enum { EW_MOST_STRIP_GROUPS = 8 };

/* A small plot for each variable, with a box and dots for each group of rows. */
typedef struct ew_strips {
    ew_figure figure;
    size_t count;
    const char *const *names;
    const ew_values *values; /* one a variable, each with a value a row */
    ew_values group_of;      /* a row whose group is not among the groups is skipped */
    size_t groups;           /* at most EW_MOST_STRIP_GROUPS */
    const char *const *group_names;
} ew_strips;

void ew_page_strips(ew_page *page, const ew_strips *strips);

/* From -0.5 to 0.5, and evenly spread over any run of indices. It parts dots that would coincide.
 */
double ew_chart_jitter(size_t index);

/* Darker is more. Cells show their values where there is room, and merge where there is none. */
typedef struct ew_heat_map {
    ew_figure figure;
    size_t rows, columns;
    const double *values; /* row by row */
    const double *shades; /* from 0 to 1; by default the values over their range */
    const char *const *row_names, *const *column_names;
    const char *row_label, *column_label;
    const char *key; /* what the shade means */
    ew_ticks ticks;  /* how values are written */
    /* If above 0, values run from blue at minus this through white to red, and are not written. A
     * column's name then stands for all columns up to the next name that is not NULL. */
    double reach;
} ew_heat_map;

void ew_page_heat_map(ew_page *page, const ew_heat_map *map);

typedef struct ew_gantt_span {
    size_t lane, kind; /* a span outside the chart's lanes or kinds is skipped */
    double start, end;
} ew_gantt_span;

/* Spans in lanes, in any order. Where they are finer than the picture, lanes merge, and each spot
 * shows the kind that fills most of it. */
typedef struct ew_gantt {
    ew_figure figure;
    ew_axis time;
    size_t lanes;
    const char *lane_label;
    const char *const *lane_names; /* by default numbers from 1 */
    const ew_series *kinds;        /* each with a name and perhaps a colour; at most 8 */
    size_t kind_count;
    const ew_gantt_span *spans; /* later kinds lie on top of earlier ones */
    size_t count;
} ew_gantt;

void ew_page_gantt(ew_page *page, const ew_gantt *gantt);

#endif
