/* The LSGO suite in plain scalar C with libm, straight from its definition. The benchmark's peer,
 * and the tests' oracle. */
#ifndef EW_BENCH_PLAIN_LSGO_H
#define EW_BENCH_PLAIN_LSGO_H

#include <stdbool.h>

enum { PLACES = 1000 };

typedef struct plain_lsgo {
    int number, groups;
    bool tabulated; /* looks up the powers of ten, where the definition computes them */
    double shift[PLACES], permutation[PLACES], sizes[20], weights[20];
    double matrices[3][100 * 100];
    double tens[PLACES];
} plain_lsgo;

bool plain_lsgo_read(plain_lsgo *f, const char *folder, int number);
double plain_lsgo_value(const plain_lsgo *f, const double *x);

#endif
