/* The usual test functions of one objective. The form is followed by a shift and by a weight for
 * each variable. */
#ifndef EW_KERNELS_OPTIMIZE_CLASSIC_H
#define EW_KERNELS_OPTIMIZE_CLASSIC_H

#include "kernels/optimize/maths.h"
#include "kernels/optimize/team.h"

enum {
    EW_SPHERE,
    EW_ELLIPSOID,
    EW_RASTRIGIN,
    EW_ROSENBROCK,
    EW_ACKLEY,
    EW_GRIEWANK,
    EW_SCHWEFEL,
    EW_RIDGE,
    EW_LEVY,
    EW_ZAKHAROV,
    EW_STYBLINSKI_TANG
};

enum { EW_CLASSIC_STAGES = 2 };

EW_INLINE int ew_classic_folds(int function) {
    return function == EW_ACKLEY || function == EW_GRIEWANK || function == EW_ZAKHAROV ? 2 : 1;
}

EW_INLINE double ew_rastrigin_term(double y) {
    return ew_fma64(ew_sinpi_squared(y), 20, y * y);
}

EW_INLINE double ew_rosenbrock_term(double y, double next) {
    return ew_fma64(ew_square64(ew_fma64(y, y, -next)), 100, ew_square64(y - 1));
}

/* From the sums of y^2 and of sin(pi y)^2. */
EW_INLINE double ew_ackley(double squares, double waves, int count) {
    return 20 * (1 - ew_exp64(-0.2 * ew_sqrt64(squares / count))) +
           EW_E * (1 - ew_exp64(-2 * waves / count));
}

EW_INLINE double ew_schwefel_term(double y) {
    return ew_fma64(-y, ew_sin64(ew_sqrt64(fabs(y))), 418.9828872724337);
}

EW_INLINE double ew_levy_term(double w) {
    return w * w * ew_fma64(ew_sinpi_squared(w + 1 / EW_PI), 10, 1);
}

EW_INLINE double ew_levy_ends(double first, double last) {
    return ew_sinpi_squared(first) + last * last * (1 + ew_sinpi_squared(2 * last));
}

EW_INLINE double ew_styblinski_tang_term(double y) {
    return 0.5 * y * ew_fma64(ew_fma64(y, y, -16), y, 5);
}

EW_INLINE void ew_classic_terms(ew_team team, int function, int n, const EW_STATE double *x,
                                const EW_GLOBAL double *shift, EW_WORK double *first) {
    const EW_GLOBAL double *weight = shift + n;
    EW_WORK double *second = first + EW_FOLD_LANES;
    if (function == EW_RASTRIGIN) {
        EW_SUM(first, team, j, n, ew_rastrigin_term(x[j] - shift[j]))
    } else if (function == EW_ROSENBROCK) {
        EW_SUM(first, team, j, n - 1, ew_rosenbrock_term(x[j] - shift[j], x[j + 1] - shift[j + 1]))
    } else if (function == EW_ELLIPSOID) {
        EW_SUM(first, team, j, n, weight[j] * ew_square64(x[j] - shift[j]))
    } else if (function == EW_SCHWEFEL) {
        EW_SUM(first, team, j, n, ew_schwefel_term(x[j]))
    } else if (function == EW_LEVY) {
        EW_SUM(first, team, j, n - 1, ew_levy_term(0.25 * (x[j] - shift[j] - 1)))
    } else if (function == EW_STYBLINSKI_TANG) {
        EW_SUM(first, team, j, n, ew_styblinski_tang_term(x[j] - shift[j]))
    } else if (function != EW_RIDGE) {
        EW_SUM(first, team, j, n, ew_square64(x[j] - shift[j]))
    }
    if (function == EW_ACKLEY) {
        EW_SUM(second, team, j, n, ew_sinpi_squared(x[j] - shift[j]))
    } else if (function == EW_GRIEWANK) {
        EW_FOLD(second, team, j, n, 1.0, *, ew_cos64(weight[j] * (x[j] - shift[j])))
    } else if (function == EW_ZAKHAROV) {
        EW_SUM(second, team, j, n, weight[j] * (x[j] - shift[j]))
    }
}

EW_INLINE double ew_ridge(int n, const EW_STATE double *x, const EW_GLOBAL double *shift) {
    double prefix = 0, sum = 0;
    for (int j = 0; j < n; j++) {
        prefix += x[j] - shift[j];
        sum += prefix * prefix;
    }
    return sum;
}

EW_INLINE double ew_classic_value(int function, int n, const EW_STATE double *x,
                                  const EW_GLOBAL double *shift, const EW_WORK double *first) {
    if (function == EW_RIDGE)
        return ew_ridge(n, x, shift);
    const EW_WORK double *second = first + EW_FOLD_LANES;
    double sum = ew_total(first);
    if (function == EW_ACKLEY)
        return ew_ackley(sum, ew_total(second), n);
    if (function == EW_LEVY)
        return sum +
               ew_levy_ends(0.25 * (x[0] - shift[0] - 1), 0.25 * (x[n - 1] - shift[n - 1] - 1));
    if (function == EW_ZAKHAROV) {
        double square = ew_square64(ew_total(second));
        return sum + square + square * square;
    }
    if (function == EW_GRIEWANK) {
        double product = 1;
        for (int lane = 0; lane < EW_FOLD_LANES; lane++)
            product *= second[lane];
        return sum / 4000 + (1 - product);
    }
    return sum;
}

EW_INLINE void ew_classic_stage(int stage, ew_team team, const EW_GLOBAL ew_objective_form *form,
                                const EW_STATE double *x, EW_WORK double *work) {
    const EW_GLOBAL double *shift = (const EW_GLOBAL double *)(form + 1);
    if (stage == 0)
        ew_classic_terms(team, form->function, form->variables, x, shift, work);
    else if (team.lane == 0)
        work[0] = ew_classic_value(form->function, form->variables, x, shift, work) + form->offset;
}

#endif
