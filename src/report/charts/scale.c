#include "report/charts/scale.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Within these, no difference or ratio overflows. */
static const double LARGEST = 1e150, SMALLEST = 1e-150, SLACK = 1e-9;

ew_chart_scale ew_chart_scale_start(const ew_axis *axis) {
    return (ew_chart_scale){.axis = *axis, .low = INFINITY, .high = -INFINITY};
}

bool ew_chart_scale_takes(const ew_chart_scale *scale, double value) {
    return fabs(value) <= LARGEST && (!scale->axis.log || value >= SMALLEST);
}

void ew_chart_scale_cover(ew_chart_scale *scale, double value) {
    if (!ew_chart_scale_takes(scale, value))
        return;
    scale->low = fmin(scale->low, value);
    scale->high = fmax(scale->high, value);
}

double ew_chart_scale_at(const ew_chart_scale *scale, double value) {
    value = fmin(fmax(value, scale->low), scale->high);
    double share = scale->axis.log ? log(value / scale->low) / log(scale->high / scale->low)
                                   : (value - scale->low) / (scale->high - scale->low);
    return scale->from + share * (scale->to - scale->from);
}

ew_digits ew_chart_scale_show(ew_ticks ticks, double value) {
    return ticks == EW_TICKS_WHOLE     ? ew_show_count(value)
           : ticks == EW_TICKS_PERCENT ? ew_show_percent(value)
           : ticks == EW_TICKS_BYTES   ? ew_show_bytes(value)
                                       : ew_show_number(value);
}

/* `size` is that of the axis's values, so that all its ticks share a suffix. */
static ew_digits tick_label(ew_ticks ticks, double value, double size) {
    if (ticks == EW_TICKS_BYTES)
        return ew_show_bytes(value);
    const char *suffix = "";
    if (ticks == EW_TICKS_PERCENT) {
        value *= 100;
        suffix = "%";
    } else if (value != 0 && size >= 1e4 && size < 1e12) {
        value /= size >= 1e9 ? 1e9 : size >= 1e6 ? 1e6 : 1e3;
        suffix = size >= 1e9 ? "G" : size >= 1e6 ? "M" : "k";
    }
    ew_digits label;
    snprintf(label.text, sizeof label.text, "%.10g%s", value + 0.0, suffix);
    return label;
}

static ew_digits power_label(int exponent) {
    static const char *const raised[] = {"\u2070", "\u00B9", "\u00B2", "\u00B3", "\u2074",
                                         "\u2075", "\u2076", "\u2077", "\u2078", "\u2079"};
    int size = abs(exponent);
    ew_digits label;
    snprintf(label.text, sizeof label.text, "10%s%s%s%s", exponent < 0 ? "\u207B" : "",
             size >= 100 ? raised[size / 100 % 10] : "", size >= 10 ? raised[size / 10 % 10] : "",
             raised[size % 10]);
    return label;
}

static void add_tick(ew_chart_scale *scale, double value, ew_digits label) {
    double slack = SLACK * (scale->axis.log ? value : scale->high - scale->low);
    if (scale->count == EW_MOST_TICKS || value < scale->low - slack || value > scale->high + slack)
        return;
    scale->ticks[scale->count] = value;
    scale->labels[scale->count++] = label;
}

static void fit_evenly(ew_chart_scale *scale, double wanted, bool rounded) {
    double rough = (scale->high - scale->low) / wanted, step = pow(10, floor(log10(rough)));
    step *= rough > 7 * step ? 10 : rough > 3 * step ? 5 : rough > 1.4 * step ? 2 : 1;
    if (scale->axis.ticks == EW_TICKS_WHOLE)
        step = fmax(step, 1);
    double first = floor(scale->low / step + SLACK);
    if (rounded) {
        scale->low = first * step;
        scale->high = fmax(first + 1, ceil(scale->high / step - SLACK)) * step;
    }
    double size = fmax(fabs(scale->low), fabs(scale->high));
    for (int i = 0; i < EW_MOST_TICKS; i++)
        add_tick(scale, (first + i) * step,
                 tick_label(scale->axis.ticks, (first + i) * step, size));
}

static void fit_powers(ew_chart_scale *scale, double wanted) {
    ew_ticks ticks = scale->axis.ticks;
    double base = ticks == EW_TICKS_BYTES ? 2 : 10;
    double low = log(scale->low) / log(base), high = log(scale->high) / log(base);
    int stride = (int)ceil((high - low) / wanted);
    bool between = base == 10 && 3 * (high - low) <= wanted + 1.5;
    bool as_powers = ticks == EW_TICKS_PLAIN && !between && (low < -4 || high >= 12);
    for (int power = stride * (int)floor(low / stride); power <= high + SLACK; power += stride) {
        double value = pow(base, power);
        add_tick(scale, value, as_powers ? power_label(power) : tick_label(ticks, value, value));
        for (int factor = 2; between && factor <= 5; factor += 3)
            add_tick(scale, factor * value, tick_label(ticks, factor * value, value));
    }
}

static void settle_range(ew_chart_scale *scale, bool rounded) {
    const ew_axis *axis = &scale->axis;
    if (axis->from_zero)
        ew_chart_scale_cover(scale, 0);
    if (scale->low > scale->high)
        scale->low = scale->high = 1;
    double size = fmax(fabs(scale->low), fabs(scale->high));
    if (scale->high - scale->low <= fmax(1e-8 * size, axis->log ? 0 : SMALLEST)) {
        double margin = size > SMALLEST ? size / 10 : axis->log ? size / 2 : 1;
        scale->low -= scale->low == 0 ? 0 : margin;
        scale->high += margin;
    }
    if (axis->log && rounded) {
        double margin = pow(scale->high / scale->low, 0.02);
        scale->low /= margin;
        scale->high = fmin(scale->high * margin, LARGEST);
    }
}

void ew_chart_scale_fit(ew_chart_scale *scale, double wanted, bool rounded) {
    const ew_axis *axis = &scale->axis;
    if (axis->low < axis->high && ew_chart_scale_takes(scale, axis->low) &&
        ew_chart_scale_takes(scale, axis->high)) {
        scale->low = axis->low;
        scale->high = axis->high;
        rounded = false;
    }
    settle_range(scale, rounded);
    if (axis->log && scale->high >= 5 * scale->low)
        fit_powers(scale, wanted);
    else
        fit_evenly(scale, wanted, rounded && !axis->log);
}
