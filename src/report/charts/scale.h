/* An axis with its range, its ticks and its place in the picture. */
#ifndef EW_REPORT_SCALE_H
#define EW_REPORT_SCALE_H

#include "report/charts/chart.h"

enum { EW_MOST_TICKS = 24 };

typedef struct ew_chart_scale {
    ew_axis axis;
    double low, high; /* low > high while it covers nothing */
    double from, to;  /* their pixels */
    size_t count;
    double ticks[EW_MOST_TICKS];
    ew_digits labels[EW_MOST_TICKS];
} ew_chart_scale;

ew_chart_scale ew_chart_scale_start(const ew_axis *axis);
/* False for a gap, and for what the axis has no place for. */
bool ew_chart_scale_takes(const ew_chart_scale *scale, double value);
void ew_chart_scale_cover(ew_chart_scale *scale, double value);
/* Settles the range and about `wanted` ticks. A `rounded` linear range ends on ticks. */
void ew_chart_scale_fit(ew_chart_scale *scale, double wanted, bool rounded);
/* The pixel of a value, held within the range. */
double ew_chart_scale_at(const ew_chart_scale *scale, double value);

/* One value, written as the axis would. */
ew_digits ew_chart_scale_show(ew_ticks ticks, double value);

#endif
