#include "optimize/algorithms/sqp/qp.h"

/* A normal counts as dependent on the active ones below this share of its length, squared. */
static const double DEPENDENT = 1e-22;
/* Violations that count as rounding: of the solution's length, and of a redundant equality. */
static const double ROUNDING = 1e-13, REDUNDANT = 1e-7;

void ew_qp_take(ew_qp *qp, ew_store *store, size_t n, size_t constraints, size_t equalities,
                ew_isa isa) {
    *qp = (ew_qp){ew_routines_for(isa), n, constraints, equalities, .count = 0};
    double **vectors[] = {&qp->lower, &qp->upper,  &qp->x,     &qp->duals,
                          &qp->signs, &qp->normal, &qp->image, &qp->shifts};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        EW_TAKE(store, *vectors[i], n);
    EW_TAKE(store, qp->normals, constraints * n);
    EW_TAKE(store, qp->offsets, constraints);
    EW_TAKE(store, qp->multipliers, constraints);
    EW_TAKE(store, qp->active, n);
    EW_TAKE(store, qp->is_active, constraints + 2 * n);
    EW_TAKE(store, qp->basis, n * n);
    EW_TAKE(store, qp->triangle, n * n);
}

static bool is_equality(const ew_qp *qp, size_t number) {
    return number < qp->constraints && number + qp->equalities >= qp->constraints;
}

static double residual(const ew_qp *qp, size_t number) {
    if (number < qp->constraints)
        return qp->routines->dot(qp->normals + number * qp->n, qp->x, qp->n) + qp->offsets[number];
    size_t axis = number - qp->constraints;
    return axis < qp->n ? qp->lower[axis] - qp->x[axis]
                        : qp->x[axis - qp->n] - qp->upper[axis - qp->n];
}

/* The rotation that moves all of `*second` into `*first`. */
typedef struct rotation {
    double cosine, sine;
} rotation;

static rotation rotation_of(double first, double second) {
    double length = sqrt(first * first + second * second);
    return length > 0 ? (rotation){first / length, second / length} : (rotation){1, 0};
}

static void rotate(rotation by, double *first, double *second, size_t count) {
    for (size_t i = 0; i < count; i++) {
        double held = first[i];
        first[i] = by.cosine * held + by.sine * second[i];
        second[i] = by.cosine * second[i] - by.sine * held;
    }
}

static void activate(ew_qp *qp, size_t number, double sign, double dual) {
    size_t n = qp->n, place = qp->count++;
    for (size_t k = n - 1; k > place; k--) {
        if (qp->image[k] == 0)
            continue;
        rotation by = rotation_of(qp->image[k - 1], qp->image[k]);
        rotate(by, qp->image + k - 1, qp->image + k, 1);
        rotate(by, qp->basis + (k - 1) * n, qp->basis + k * n, n);
    }
    memcpy(qp->triangle + place * n, qp->image, qp->count * sizeof(double));
    qp->active[place] = (uint32_t)number;
    qp->signs[place] = sign;
    qp->duals[place] = dual;
    qp->is_active[number] = true;
}

static void release(ew_qp *qp, size_t place) {
    size_t n = qp->n;
    qp->is_active[qp->active[place]] = false;
    qp->count--;
    for (size_t k = place; k < qp->count; k++) {
        memcpy(qp->triangle + k * n, qp->triangle + (k + 1) * n, (k + 2) * sizeof(double));
        qp->active[k] = qp->active[k + 1];
        qp->signs[k] = qp->signs[k + 1];
        qp->duals[k] = qp->duals[k + 1];
    }
    for (size_t k = place; k < qp->count; k++) {
        rotation by = rotation_of(qp->triangle[k * n + k], qp->triangle[k * n + k + 1]);
        for (size_t column = k; column < qp->count; column++)
            rotate(by, qp->triangle + column * n + k, qp->triangle + column * n + k + 1, 1);
        rotate(by, qp->basis + k * n, qp->basis + (k + 1) * n, n);
    }
}

/* Finds how the duals shift as the constraint's own rises, and returns how fast its violation then
 * falls: 0 if the active constraints allow no step. */
static double project(ew_qp *qp) {
    size_t n = qp->n, count = qp->count;
    for (size_t k = 0; k < n; k++)
        qp->image[k] = qp->routines->dot(qp->basis + k * n, qp->normal, n);
    memcpy(qp->shifts, qp->image, count * sizeof(double));
    for (size_t k = count; k-- > 0;) {
        qp->shifts[k] /= qp->triangle[k * n + k];
        qp->routines->add_rows(qp->shifts, k, qp->triangle + k * n, n, &(double){-qp->shifts[k]},
                               1);
    }
    double fall = qp->routines->dot(qp->image + count, qp->image + count, n - count);
    return fall > DEPENDENT * qp->routines->dot(qp->image, qp->image, n) ? fall : 0;
}

/* Steps until the constraint is met, and releases those whose duals reach 0 on the way. */
static bool enforce(ew_qp *qp, size_t number) {
    size_t n = qp->n;
    double sign = residual(qp, number) < 0 ? -1 : 1, dual = 0;
    for (size_t i = 0; i < n; i++)
        qp->normal[i] = number < qp->constraints
                            ? -sign * qp->normals[number * n + i]
                            : (number == qp->constraints + i) - (number == qp->constraints + n + i);
    for (;;) {
        double fall = project(qp), excess = sign * residual(qp, number);
        if (fall == 0 && is_equality(qp, number))
            return excess < REDUNDANT;
        double length = fall > 0 ? excess / fall : INFINITY;
        size_t blocking = n;
        for (size_t k = 0; k < qp->count; k++) {
            if (qp->shifts[k] > 0 && !is_equality(qp, qp->active[k]) &&
                qp->duals[k] / qp->shifts[k] < length) {
                length = qp->duals[k] / qp->shifts[k];
                blocking = k;
            }
        }
        if (!isfinite(length))
            return false;
        for (size_t k = qp->count; fall > 0 && k < n; k++)
            qp->routines->add_rows(qp->x, n, qp->basis + k * n, n, &(double){length * qp->image[k]},
                                   1);
        qp->routines->add_rows(qp->duals, qp->count, qp->shifts, n, &(double){-length}, 1);
        dual += length;
        if (blocking == n)
            break;
        release(qp, blocking);
    }
    activate(qp, number, sign, dual);
    return true;
}

/* The rows of the inverse of L. */
static void invert(ew_qp *qp, const double *factor) {
    size_t n = qp->n;
    memset(qp->basis, 0, n * n * sizeof(double));
    for (size_t i = 0; i < n; i++) {
        double *row = qp->basis + i * n;
        qp->routines->add_rows(row, i, qp->basis, n, factor + i * n, i);
        row[i] = -1;
        for (size_t j = 0; j <= i; j++)
            row[j] /= -factor[i * n + i];
    }
}

/* The inequality that is violated most, or `all` if none is. */
static size_t find_violated(const ew_qp *qp, size_t all) {
    double most = ROUNDING * sqrt(qp->routines->dot(qp->x, qp->x, qp->n));
    size_t found = all;
    for (size_t number = 0; number < all; number++) {
        double excess = qp->is_active[number] || is_equality(qp, number) ? 0 : residual(qp, number);
        found = excess > most ? number : found;
        most = excess > most ? excess : most;
    }
    return found;
}

bool ew_qp_solve(ew_qp *qp, const double *factor, const double *gradient) {
    size_t all = qp->constraints + 2 * qp->n;
    for (size_t i = 0; i < qp->n; i++)
        qp->x[i] = -gradient[i];
    ew_cholesky_solve(qp->routines, factor, qp->n, qp->x);
    qp->count = 0;
    memset(qp->is_active, 0, all * sizeof *qp->is_active);
    if (qp->equalities || find_violated(qp, all) < all)
        invert(qp, factor);
    for (size_t number = qp->constraints - qp->equalities; number < qp->constraints; number++)
        if (!enforce(qp, number))
            return false;
    /* Rounding could make it cycle. */
    for (size_t number, rounds = 0; (number = find_violated(qp, all)) < all; rounds++)
        if (rounds > 4 * all || !enforce(qp, number))
            return false;
    memset(qp->multipliers, 0, qp->constraints * sizeof(double));
    for (size_t k = 0; k < qp->count; k++)
        if (qp->active[k] < qp->constraints)
            qp->multipliers[qp->active[k]] = qp->signs[k] * qp->duals[k];
    return isfinite(qp->routines->dot(qp->x, qp->x, qp->n));
}
