/* A task's settings, whether they come from Mei's model or operating points. Seconds and joules are
 * those of one pair whose speed and power are 1. A price is in watts: what each second costs on
 * top. */
#ifndef EW_SCHEDULE_MODEL_CLOCKING_H
#define EW_SCHEDULE_MODEL_CLOCKING_H

#include "schedule/model/problem.h"

typedef struct ew_clocking {
    ew_mei_point point; /* of an operating point, only the seconds and watts */
    size_t item;
} ew_clocking;

static inline double ew_clocking_joules(const ew_clocking *clocking) {
    return clocking->point.seconds * clocking->point.watts;
}

/* The least energy plus price within `budget` seconds. If none is that fast, the fastest. */
ew_clocking ew_clocking_best(const ew_cluster *cluster, const ew_cluster_task *task, double budget,
                             double price);
ew_clocking ew_clocking_fastest(const ew_cluster *cluster, const ew_cluster_task *task);
ew_clocking ew_clocking_least_power(const ew_cluster *cluster, const ew_cluster_task *task);
/* The cheapest of the settings that come closest to `seconds` from below. */
ew_clocking ew_clocking_lasting(const ew_cluster *cluster, const ew_cluster_task *task,
                                double seconds);

/* The budget of a task that starts at `start` on a kind. Rounding never makes it too tight. */
double ew_clocking_budget(const ew_cluster_task *task, const ew_server_kind *kind, double start);

/* Fills in all of a placement but its berths. An end that passes `limit` by no more than rounding
 * is moved onto it. */
void ew_clocking_place(const ew_clocking *clocking, const ew_server_kind *kind, double start,
                       double limit, ew_placement *placement);

/* ---- Energy against duration, for inner loops ---- */

enum { EW_MOST_KNOTS = 14 };

/* Knots by rising seconds, from the fastest setting. Those past the cheapest serve to fill time in
 * which the pair would idle. */
typedef struct ew_energy_curve {
    double seconds[EW_MOST_KNOTS];
    float joules[EW_MOST_KNOTS];
    uint8_t count;
    bool smooth; /* there are settings between the knots, which lie on or below the line */
} ew_energy_curve;

typedef struct ew_curve_point {
    double seconds, joules;
} ew_curve_point;

void ew_energy_curve_make(ew_energy_curve *curve, const ew_cluster *cluster,
                          const ew_cluster_task *task);
/* The knot of least energy plus price. */
ew_curve_point ew_energy_curve_best(const ew_energy_curve *curve, double price);

/* The longest point that takes at most `seconds`, or else the fastest. */
static inline ew_curve_point ew_energy_curve_at(const ew_energy_curve *curve, double seconds) {
    int knot = 0;
    while (knot + 1 < curve->count && curve->seconds[knot + 1] <= seconds)
        knot++;
    ew_curve_point point = {curve->seconds[knot], curve->joules[knot]};
    if (!curve->smooth || knot + 1 == curve->count || seconds <= point.seconds)
        return point;
    double share = (seconds - point.seconds) / (curve->seconds[knot + 1] - point.seconds);
    return (ew_curve_point){seconds,
                            point.joules + share * (curve->joules[knot + 1] - point.joules)};
}

#endif
