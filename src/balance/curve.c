#include "balance/curve.h"

#include "balance/numbers.h"

/* Bounds on the density, whose mean is 1. */
static const double THINNEST = 1e-5, DENSEST = 1e9;

bool ew_curve_start(ew_curve *curve, size_t most_knots, ew_arena *arena) {
    double *room = ew_arena_allocate(arena, 4 * most_knots, sizeof *room);
    curve->renamed = ew_arena_allocate(arena, most_knots, sizeof *curve->renamed);
    if (!room || !curve->renamed)
        return false;
    curve->place = room;
    curve->work = room + most_knots;
    curve->mass = room + 2 * most_knots;
    curve->spare_place = room + 3 * most_knots;
    curve->pieces = EW_GRID_PIECES;
    for (size_t knot = 0; knot <= EW_GRID_PIECES; knot++) {
        curve->place[knot] = curve->work[knot] = (double)knot / EW_GRID_PIECES;
        curve->mass[knot] = 1.0 / EW_GRID_PIECES;
    }
    return true;
}

static bool is_on_grid(double place) {
    return place * EW_GRID_PIECES == (int)(place * EW_GRID_PIECES);
}

void ew_curve_recut(ew_curve *curve, const double *places, size_t count, uint32_t *knots) {
    const double *old = curve->place;
    double *place = curve->spare_place, *mass = curve->work;
    uint32_t made = 0;
    size_t next = 0;
    place[0] = mass[0] = 0;
    curve->renamed[0] = 0;
    for (size_t piece = 0; piece < curve->pieces; piece++) {
        double from = old[piece], to = old[piece + 1], density = curve->mass[piece] / (to - from);
        for (; next < count && places[next] < to; next++) {
            if (places[next] > place[made]) {
                mass[made++] += density * (places[next] - from);
                place[made] = from = places[next];
                mass[made] = 0;
            }
            knots[next] = made;
        }
        mass[made] += density * (to - from);
        if (curve->renamed[piece + 1] || is_on_grid(to)) {
            place[++made] = to;
            mass[made] = 0;
            curve->renamed[piece + 1] = made;
        }
    }
    for (; next < count; next++)
        knots[next] = made;
    curve->pieces = made;
    curve->spare_place = curve->place;
    curve->place = place;
    curve->work = curve->mass;
    curve->mass = mass;
    ew_curve_sum(curve);
}

void ew_curve_keep_none(ew_curve *curve) {
    memset(curve->renamed, 0, (curve->pieces + 1) * sizeof *curve->renamed);
}

double ew_curve_sum(ew_curve *curve) {
    double total = 0;
    for (size_t piece = 0; piece < curve->pieces; piece++) {
        double width = curve->place[piece + 1] - curve->place[piece];
        curve->mass[piece] = within(curve->mass[piece], THINNEST * width, DENSEST * width);
        curve->work[piece] = total;
        total += curve->mass[piece];
    }
    double factor = 1 / total;
    for (size_t piece = 0; piece < curve->pieces; piece++) {
        curve->mass[piece] *= factor;
        curve->work[piece] *= factor;
    }
    curve->work[curve->pieces] = 1;
    return total;
}

/* Reads off the function that has the values `to` at the rising `from`. */
static double interpolate(const double *from, const double *to, size_t pieces, double at,
                          size_t *piece) {
    if (!(at > 0))
        return 0;
    if (at >= 1)
        return 1;
    size_t i = *piece;
    while (i > 0 && from[i] > at)
        i--;
    while (i + 1 < pieces && from[i + 1] <= at)
        i++;
    *piece = i;
    return to[i] + (to[i + 1] - to[i]) * (at - from[i]) / (from[i + 1] - from[i]);
}

double ew_curve_work_at(const ew_curve *curve, double place, size_t *piece) {
    return interpolate(curve->place, curve->work, curve->pieces, place, piece);
}

double ew_curve_place_at(const ew_curve *curve, double work, size_t *piece) {
    return interpolate(curve->work, curve->place, curve->pieces, work, piece);
}
