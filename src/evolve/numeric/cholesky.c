#include "evolve/numeric/cholesky.h"

#include <math.h>

bool ew_cholesky(const ew_routines *routines, double *matrix, size_t n) {
    for (size_t i = 0; i < n; i++) {
        double *row = matrix + i * n;
        for (size_t j = 0; j < i; j++)
            row[j] = (row[j] - routines->dot(row, matrix + j * n, j)) / matrix[j * n + j];
        double pivot = row[i] - routines->dot(row, row, i);
        if (!(pivot > 0 && pivot < INFINITY))
            return false;
        row[i] = sqrt(pivot);
    }
    return true;
}

void ew_cholesky_solve(const ew_routines *routines, const double *factor, size_t n, double *b) {
    for (size_t i = 0; i < n; i++)
        b[i] = (b[i] - routines->dot(factor + i * n, b, i)) / factor[i * n + i];
    for (size_t i = n; i-- > 0;) {
        b[i] /= factor[i * n + i];
        routines->add_rows(b, i, factor + i * n, n, &(double){-b[i]}, 1);
    }
}
