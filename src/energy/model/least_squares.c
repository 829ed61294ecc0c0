/* Lawson and Hanson's active sets, on the normal equations with columns of length 1. */
#include "energy/model/least_squares.h"

#include <math.h>

static const double RIDGE = 1e-7, SIGNED_RIDGE = 1e-13, LEAST_PIVOT = 1e-7, LEAST_SLOPE = 1e-13;

typedef struct scaled {
    size_t count;
    double gram[EW_MOST_TERMS][EW_MOST_TERMS], moments[EW_MOST_TERMS], scales[EW_MOST_TERMS];
    bool free[EW_MOST_TERMS]; /* the others are held at 0 */
} scaled;

void ew_least_squares_add(ew_least_squares *problem, const double *row, double target,
                          double weight) {
    for (size_t i = 0; i < problem->count; i++) {
        problem->moments[i] += weight * row[i] * target;
        for (size_t j = 0; j <= i; j++)
            problem->gram[i][j] += weight * row[i] * row[j];
    }
}

static void scale(const ew_least_squares *problem, double ridge, bool all_free, scaled *own) {
    own->count = problem->count;
    for (size_t i = 0; i < own->count; i++) {
        own->scales[i] = problem->gram[i][i] > 0 ? 1 / sqrt(problem->gram[i][i]) : 0;
        own->moments[i] = problem->moments[i] * own->scales[i];
        own->free[i] = all_free;
        for (size_t j = 0; j < i; j++)
            own->gram[i][j] = own->gram[j][i] =
                problem->gram[i][j] * own->scales[i] * own->scales[j];
        own->gram[i][i] = (own->scales[i] > 0) + ridge;
    }
}

/* By Cholesky's factors. Returns the least pivot. */
static double solve_free(const scaled *own, double *answer) {
    double lower[EW_MOST_TERMS][EW_MOST_TERMS], least = 1;
    for (size_t i = 0; i < own->count; i++) {
        answer[i] = own->free[i] ? own->moments[i] : 0;
        for (size_t j = 0; j <= i; j++) {
            double value = own->free[i] && own->free[j] ? own->gram[i][j] : i == j;
            for (size_t k = 0; k < j; k++)
                value -= lower[i][k] * lower[j][k];
            if (j < i) {
                lower[i][j] = value / lower[j][j];
                answer[i] -= lower[i][j] * answer[j];
            } else {
                least = fmin(least, value);
                lower[i][i] = sqrt(fmax(value, SIGNED_RIDGE));
            }
        }
        answer[i] /= lower[i][i];
    }
    for (size_t i = own->count; i-- > 0;) {
        for (size_t j = i + 1; j < own->count; j++)
            answer[i] -= lower[j][i] * answer[j];
        answer[i] /= lower[i][i];
    }
    return least;
}

/* Frees the held term along which the error falls fastest; false if it falls along none. */
static bool free_steepest(scaled *own, const double *answer) {
    size_t steepest = own->count;
    double most = 0;
    for (size_t i = 0; i < own->count; i++) {
        double slope = own->moments[i];
        for (size_t j = 0; j < own->count; j++)
            slope -= own->gram[i][j] * answer[j];
        if (!own->free[i] && slope > most && slope > LEAST_SLOPE * fabs(own->moments[i]))
            most = slope, steepest = i;
    }
    if (steepest < own->count)
        own->free[steepest] = true;
    return steepest < own->count;
}

/* Moves towards the free terms' best. Returns false if one reached 0 first, and is now held. */
static bool advance(scaled *own, double *answer) {
    double wanted[EW_MOST_TERMS], step = 1;
    size_t blocking = own->count;
    solve_free(own, wanted);
    for (size_t i = 0; i < own->count; i++)
        if (wanted[i] < 0 && answer[i] / (answer[i] - wanted[i]) < step)
            step = answer[i] / (answer[i] - wanted[i]), blocking = i;
    for (size_t i = 0; i < own->count; i++)
        answer[i] = i == blocking ? 0 : fmax(0, answer[i] + step * (wanted[i] - answer[i]));
    if (blocking < own->count)
        own->free[blocking] = false;
    return blocking == own->count;
}

void ew_least_squares_solve(const ew_least_squares *problem, bool signs, double *coefficients) {
    scaled own;
    double answer[EW_MOST_TERMS] = {0};
    scale(problem, signs ? SIGNED_RIDGE : RIDGE, signs, &own);
    if (signs)
        solve_free(&own, answer);
    for (size_t round = 0; !signs && round < 4 * own.count && free_steepest(&own, answer); round++)
        while (!advance(&own, answer))
            continue;
    for (size_t i = 0; i < own.count; i++)
        coefficients[i] = answer[i] * own.scales[i];
}

bool ew_least_squares_is_determined(const ew_least_squares *problem) {
    scaled own;
    double answer[EW_MOST_TERMS];
    scale(problem, 0, true, &own);
    return solve_free(&own, answer) > LEAST_PIVOT;
}
