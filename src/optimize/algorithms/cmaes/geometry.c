/* The factor of the correlations. */
#include "optimize/algorithms/cmaes/cmaes.h"

enum { PANEL = 16 };
static const double LEAST_PIVOT = 0.25;

void ew_cma_shape(const ew_cma *cma, const double *z, double *y) {
    size_t n = cma->variables;
    if (!cma->full) {
        memcpy(y, z, n * sizeof *y);
        return;
    }
    memset(y, 0, n * sizeof *y);
    for (size_t first = 0; first < n; first += PANEL) {
        size_t end = first + PANEL < n ? first + PANEL : n;
        cma->routines->add_rows(y + first, end - first, cma->factor + first, n, z, end);
    }
}

void ew_cma_unshape(const ew_cma *cma, double *y) {
    size_t n = cma->variables;
    for (size_t j = 0; cma->full && j < n; j++) {
        const double *column = cma->factor + j * n;
        double solved = y[j] /= column[j];
        for (size_t i = j + 1; i < n; i++)
            y[i] -= solved * column[i];
    }
}

void ew_cma_gather(ew_cma *cma, size_t rows, double shrink) {
    size_t n = cma->variables;
    for (size_t i = 0; i < n; i++) {
        for (size_t k = 0; k < rows; k++)
            cma->row_weights[k] = cma->shares[k] * cma->normals[k * n + i];
        double *row = cma->change + i * n + i;
        cma->routines->add_rows(row, n - i, cma->normals + i, n, cma->row_weights, rows);
        *row -= shrink;
    }
}

/* Cholesky's factor of I + share * change. It fails if a variance would fall too far at once. */
static bool take_root(ew_cma *cma, double share) {
    size_t n = cma->variables;
    for (size_t j = 0; j < n; j++) {
        double *column = cma->root + j * n;
        for (size_t i = j; i < n; i++)
            column[i] = share * cma->change[j * n + i] + (i == j);
        for (size_t k = 0; k < j; k++)
            cma->work[k] = -cma->root[k * n + j];
        cma->routines->add_rows(column + j, n - j, cma->root + j, n, cma->work, j);
        if (!(column[j] >= LEAST_PIVOT))
            return false;
        double inverse = 1 / sqrt(column[j]);
        for (size_t i = j; i < n; i++)
            column[i] *= inverse;
    }
    return true;
}

/* Moves each variable's deviation out of A and into its scale. */
static void normalise(ew_cma *cma) {
    size_t n = cma->variables;
    double *lengths = cma->work;
    memset(lengths, 0, n * sizeof *lengths);
    for (size_t j = 0; j < n; j++)
        for (size_t i = j; i < n; i++)
            lengths[i] += cma->factor[j * n + i] * cma->factor[j * n + i];
    for (size_t i = 0; i < n; i++) {
        lengths[i] = 1 / sqrt(lengths[i]);
        cma->scale[i] /= lengths[i];
        cma->shape_path[i] *= lengths[i];
    }
    cma->run.least_pivot = 1;
    for (size_t j = 0; j < n; j++) {
        for (size_t i = j; i < n; i++)
            cma->factor[j * n + i] *= lengths[i];
        cma->run.least_pivot = fmin(cma->run.least_pivot, cma->factor[j * n + j]);
    }
}

void ew_cma_factor(ew_cma *cma) {
    size_t n = cma->variables;
    bool rooted = false;
    for (int halvings = 0; !rooted && halvings < 8; halvings++)
        rooted = take_root(cma, 1.0 / (1 << halvings));
    for (size_t j = 0; rooted && j < n; j++) {
        double *column = cma->factor + j * n + j;
        memset(cma->work, 0, (n - j) * sizeof *cma->work);
        cma->routines->add_rows(cma->work, n - j, column, n, cma->root + j * n + j, n - j);
        memcpy(column, cma->work, (n - j) * sizeof *column);
    }
    normalise(cma);
    memset(cma->change, 0, n * n * sizeof *cma->change);
    cma->run.unfactored = 0;
}
