/* ZDT (Zitzler, Deb and Thiele, 2000) and DTLZ (Deb, Thiele, Laumanns and Zitzler, 2005). The first
 * objectives - 1 variables give the place on the front, and the rest the distance from it. */
#ifndef EW_KERNELS_OPTIMIZE_FRONTS_H
#define EW_KERNELS_OPTIMIZE_FRONTS_H

#include "kernels/optimize/maths.h"
#include "kernels/optimize/team.h"

enum { EW_ZDT1, EW_ZDT2, EW_ZDT3, EW_ZDT4, EW_ZDT6 };
enum { EW_DTLZ1 = EW_ZDT6 + 1, EW_DTLZ2, EW_DTLZ3, EW_DTLZ4, EW_DTLZ5, EW_DTLZ6, EW_DTLZ7 };
enum { EW_FRONTS_STAGES = 2 };

EW_INLINE void ew_distance_terms(ew_team team, int function, int n, const EW_STATE double *x,
                                 EW_WORK double *lanes) {
    if (function == EW_ZDT4) {
        EW_SUM(lanes, team, j, n, ew_fma64(ew_sinpi_squared(2 * x[j]), 20, x[j] * x[j]))
    } else if (function < EW_DTLZ1 || function == EW_DTLZ7) {
        EW_SUM(lanes, team, j, n, x[j])
    } else if (function == EW_DTLZ1 || function == EW_DTLZ3) {
        EW_SUM(lanes, team, j, n,
               100 * ew_fma64(ew_sinpi_squared(10 * (x[j] - 0.5)), 2, ew_square64(x[j] - 0.5)))
    } else if (function == EW_DTLZ6) {
        EW_SUM(lanes, team, j, n, ew_pow_of_positive(x[j], 0.1))
    } else {
        EW_SUM(lanes, team, j, n, ew_square64(x[j] - 0.5))
    }
}

EW_INLINE void ew_zdt(int function, double x, double sum, int count, EW_WORK double *f) {
    double first = x, g = function == EW_ZDT4 ? 1 + sum : 1 + 9 * sum / count;
    if (function == EW_ZDT6) {
        double wave = ew_sinpi_squared(6 * x);
        first = 1 - ew_exp64(-4 * x) * (wave * wave * wave);
        g = 1 + 9 * ew_sqrt64(ew_sqrt64(sum / count));
    }
    double ratio = first / g;
    double h = 1 - (function == EW_ZDT2 || function == EW_ZDT6 ? ratio * ratio : ew_sqrt64(ratio));
    if (function == EW_ZDT3)
        h -= ratio * ew_sinpi64(10 * first);
    f[0] = first;
    f[1] = g * h;
}

EW_INLINE void ew_dtlz7(int places, const EW_STATE double *x, double g, EW_WORK double *f) {
    double h = places + 1;
    for (int i = 0; i < places; i++) {
        f[i] = x[i];
        h -= x[i] / (1 + g) * (1 + ew_sinpi64(3 * x[i]));
    }
    f[places] = (1 + g) * h;
}

EW_INLINE void ew_dtlz(int function, int places, const EW_STATE double *x, double g,
                       EW_WORK double *f) {
    double product = function == EW_DTLZ1 ? 0.5 * (1 + g) : 1 + g;
    for (int i = 0; i < places; i++) {
        double angle = x[i]; /* in quarter turns */
        if (function == EW_DTLZ4)
            angle = ew_pow_of_positive(fabs(angle), 100);
        else if (function >= EW_DTLZ5 && i > 0)
            angle = (0.5 + g * angle) / (1 + g);
        f[places - i] = product * (function == EW_DTLZ1 ? 1 - angle : ew_sinpi64(0.5 * angle));
        product *= function == EW_DTLZ1 ? angle : ew_cospi64(0.5 * angle);
    }
    f[0] = product;
}

EW_INLINE void ew_fronts_stage(int stage, ew_team team, const EW_GLOBAL ew_objective_form *form,
                               const EW_STATE double *x, EW_WORK double *work) {
    int function = form->function, places = form->objectives - 1, rest = form->variables - places;
    if (stage == 0) {
        ew_distance_terms(team, function, rest, x + places, work);
    } else if (team.lane == 0) {
        double sum = ew_total(work);
        if (function < EW_DTLZ1)
            ew_zdt(function, x[0], sum, rest, work);
        else if (function == EW_DTLZ7)
            ew_dtlz7(places, x, 1 + 9 * sum / rest, work);
        else
            ew_dtlz(function, places, x, sum, work);
    }
}

#endif
