#include "report/charts/canvas.h"

#include <math.h>

enum { SWATCH = 26, LEGEND_GAP = 16, MOST_IN_LEGEND = 24 };

static const char GRID[] = "#e4e8ed", AXIS[] = "#55606e";

static const struct look {
    const char *colour, *dashes, *shape;
} looks[] = {
    [EW_BLUE] = {"#0072b2", "none", "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0"},
    [EW_ORANGE] = {"#e69f00", "7 3", "m-3.2-3.2h6.4v6.4h-6.4z"},
    [EW_GREEN] = {"#009e73", "2 3", "m0-4.5l4.2 7.5h-8.4z"},
    [EW_PURPLE] = {"#cc79a7", "9 3 2 3", "m0-4.5l4.5 4.5-4.5 4.5-4.5-4.5z"},
    [EW_SKY] = {"#56b4e9", "4 2", "m0 4.5l4.2-7.5h-8.4z"},
    [EW_RED] = {"#d55e00", "12 4", "m-4-1.5h2.5v-2.5h3v2.5h2.5v3h-2.5v2.5h-3v-2.5h-2.5z"},
    [EW_YELLOW] = {"#c9bd1f", "6 2 2 2 2 2", "m4.5 0l-7.5 4.2v-8.4z"},
    [EW_BLACK] = {"#1b2430", "none", "m-4.5 0l7.5 4.2v-8.4z"},
    [EW_GREY] = {"#98a2ae", "none", "m-2.5 0a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0"},
};

const char *ew_canvas_colour(ew_colour colour) {
    return looks[colour ? colour : EW_BLUE].colour;
}

static bool is_rule(ew_stroke stroke) {
    return stroke == EW_LEVEL || stroke == EW_UPRIGHT;
}

ew_colour ew_canvas_series_colour(const ew_series *series, size_t index) {
    if (series->colour)
        return series->colour;
    if (series->stroke == EW_CHOICE)
        return EW_RED;
    return is_rule(series->stroke) ? EW_GREY : (ew_colour)(EW_BLUE + index % EW_BLACK);
}

static double byte_width(char byte) {
    unsigned char code = (unsigned char)byte;
    if (code >= 0x80)
        return code < 0xC0 ? 0 : code < 0xE3 ? 8 : 13.5;
    if (strchr("MWmw%@", byte))
        return 12.5;
    return strchr(" .,:;'|!ijlftrI()-", byte) ? 4.8 : byte >= 'A' && byte <= 'Z' ? 9.3 : 8;
}

double ew_canvas_text_width(const char *text) {
    double width = 0;
    for (; *text; text++)
        width += byte_width(*text);
    return width;
}

void ew_canvas_label(const ew_canvas *canvas, ew_label label) {
    static const char *const anchors[] = {"", " text-anchor=\"middle\"", " text-anchor=\"end\""};
    if (!label.text)
        return;
    FILE *out = canvas->out;
    if (label.upright)
        fprintf(out, "<text transform=\"translate(%.1f %.1f)rotate(-90)\"", label.x + 4.5, label.y);
    else
        fprintf(out, "<text x=\"%.1f\" y=\"%.1f\"", label.x, label.y + 4.5);
    fprintf(out, "%s%s>", anchors[label.anchor], label.white ? " fill=\"#fff\"" : "");
    ew_text text = ew_text_of(label.text);
    double room = label.room > 0 ? label.room : canvas->width;
    bool cut = ew_canvas_text_width(label.text) > room + 0.5;
    if (cut) {
        room -= byte_width('M');
        /* The later bytes of a character have no width, so none is split. */
        for (text.length = 0; (room -= byte_width(label.text[text.length])) >= 0;)
            text.length++;
    }
    ew_markup_escape(out, text);
    if (cut) {
        fputs("\u2026<title>", out);
        ew_markup_escape(out, ew_text_of(label.text));
        fputs("</title>", out);
    }
    fputs("</text>", out);
}

void ew_canvas_box(const ew_canvas *canvas, double x, double y, double width, double height,
                   const char *fill) {
    fprintf(canvas->out, "<path d=\"M%.1f %.1fh%.1fv%.1fh%.1fz\" fill=\"%s\"/>", x, y, width,
            height, -width, fill);
}

void ew_canvas_begin_line(const ew_canvas *canvas, ew_stroke stroke, ew_colour colour) {
    bool plain_rule = is_rule(stroke) && strcmp(looks[colour].dashes, "none") == 0;
    fprintf(canvas->out,
            "<path fill=\"none\" stroke=\"%s\" stroke-width=\"%s\" stroke-dasharray=\"%s\" "
            "stroke-linejoin=\"round\" d=\"",
            looks[colour].colour, is_rule(stroke) ? "1.5" : "2.2",
            plain_rule ? "4 4" : looks[colour].dashes);
}

void ew_canvas_begin_marks(const ew_canvas *canvas, ew_stroke stroke, ew_colour colour) {
    fprintf(canvas->out,
            stroke == EW_CHOICE ? "<path fill=\"none\" stroke-width=\"2.2\" stroke=\"%s\" d=\""
                                : "<path fill=\"%s\" d=\"",
            looks[colour].colour);
}

void ew_canvas_mark(const ew_canvas *canvas, ew_stroke stroke, ew_colour colour, double x,
                    double y) {
    static const char ring[] = "m-7 0a7 7 0 1 0 14 0a7 7 0 1 0-14 0"
                               "m6 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0";
    fprintf(canvas->out, "M%.1f %.1f%s", x, y, stroke == EW_CHOICE ? ring : looks[colour].shape);
}

void ew_canvas_end_path(const ew_canvas *canvas) {
    fputs("\"/>", canvas->out);
}

static void draw_swatch(const ew_canvas *canvas, const ew_series *series, ew_colour colour,
                        double x, double y) {
    bool points = series->stroke == EW_POINTS || series->stroke == EW_CHOICE;
    if (!points) {
        ew_canvas_begin_line(canvas, series->stroke, colour);
        fprintf(canvas->out, "M%.1f %.1fh%d", x, y, SWATCH - 4);
        ew_canvas_end_path(canvas);
    }
    if (points || series->marked) {
        ew_canvas_begin_marks(canvas, series->stroke, colour);
        ew_canvas_mark(canvas, series->stroke, colour, x + (SWATCH - 4) / 2.0, y);
        ew_canvas_end_path(canvas);
    }
}

double ew_canvas_legend(const ew_canvas *canvas, const ew_series *series, size_t count, double left,
                        bool as_areas) {
    double x = left, y = 10, room = canvas->width - left - SWATCH;
    size_t listed = 0;
    for (size_t i = 0; i < count && listed < MOST_IN_LEGEND; i++) {
        if (!series[i].name || !(as_areas || series[i].x.count || series[i].y.count))
            continue;
        double width = SWATCH + fmin(room, ew_canvas_text_width(series[i].name));
        if (listed++ && x + width > canvas->width) {
            x = left;
            y += EW_LINE_HEIGHT + 2;
        }
        ew_colour colour = ew_canvas_series_colour(&series[i], i);
        if (as_areas || series[i].stroke == EW_AREA)
            ew_canvas_box(canvas, x + 7, y - 6, 14, 12, ew_canvas_colour(colour));
        else
            draw_swatch(canvas, &series[i], colour, x, y);
        ew_canvas_label(canvas, (ew_label){series[i].name, x + SWATCH, y, .room = room});
        x += width + LEGEND_GAP;
    }
    return listed ? y + 14 : 0;
}

double ew_canvas_x_axis(const ew_canvas *canvas, const ew_chart_scale *scale, double top,
                        double bottom) {
    double taken = -INFINITY;
    for (size_t i = 0; i < scale->count; i++) {
        double x = ew_chart_scale_at(scale, scale->ticks[i]);
        ew_canvas_box(canvas, x - 0.5, top, 1, bottom - top, GRID);
        ew_canvas_box(canvas, x - 0.5, bottom, 1, 5, AXIS);
        double half = ew_canvas_text_width(scale->labels[i].text) / 2;
        x = fmin(x, canvas->width - half);
        if (x - half < taken + 4)
            continue;
        ew_canvas_label(canvas,
                        (ew_label){scale->labels[i].text, x, bottom + 15, .anchor = EW_AT_MIDDLE});
        taken = x + half;
    }
    ew_canvas_box(canvas, scale->from, bottom, scale->to - scale->from, 1, AXIS);
    if (!scale->axis.label)
        return bottom + 26;
    double half = fmin(canvas->width, ew_canvas_text_width(scale->axis.label)) / 2;
    double middle = fmin((scale->from + scale->to) / 2, canvas->width - half);
    ew_canvas_label(canvas, (ew_label){scale->axis.label, fmax(middle, half), bottom + 35,
                                       .anchor = EW_AT_MIDDLE});
    return bottom + 46;
}

void ew_canvas_y_axis(const ew_canvas *canvas, const ew_chart_scale *scale, double left,
                      double right) {
    for (size_t i = 0; i < scale->count; i++) {
        double y = ew_chart_scale_at(scale, scale->ticks[i]);
        ew_canvas_box(canvas, left, y - 0.5, right - left, 1, GRID);
        ew_canvas_label(canvas,
                        (ew_label){scale->labels[i].text, left - 7, y, .anchor = EW_AT_END});
    }
    ew_canvas_label(canvas,
                    (ew_label){scale->axis.label, 8, (scale->from + scale->to) / 2, EW_AT_MIDDLE,
                               scale->from - scale->to + 30, .upright = true});
}
