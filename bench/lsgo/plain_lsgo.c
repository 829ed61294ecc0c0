#include "bench/lsgo/plain_lsgo.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

#include "optimize/objectives/catalogue.h"

typedef enum base { ELLIPTIC, RASTRIGIN, ACKLEY, SCHWEFEL } base;

static base base_of(int number) {
    return number < 4 ? (base)(number - 1) : number < 12 ? (base)(number % 4) : SCHWEFEL;
}

static double power_of_ten(base kind, int i, int n) {
    return pow(10, (kind == ELLIPTIC ? 6 : 0.5) * i / (n - 1));
}

static bool read_file(const char *folder, int number, const char *part, int count, double *into) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/F%d-%s.txt", folder, number, part);
    return ew_lsgo_read_numbers(path, (size_t)count, into, NULL) == EW_OK;
}

bool plain_lsgo_read(plain_lsgo *f, const char *folder, int number) {
    int variables = number == 13 || number == 14 ? 905 : PLACES;
    f->number = number;
    f->groups = number < 4 || number == 12 || number == 15 ? 0 : number < 8 ? 7 : 20;
    bool read = read_file(folder, number, "xopt", number == 13 ? 905 : PLACES, f->shift);
    if (f->groups)
        read = read && read_file(folder, number, "p", variables, f->permutation) &&
               read_file(folder, number, "s", f->groups, f->sizes) &&
               read_file(folder, number, "w", f->groups, f->weights) &&
               read_file(folder, number, "R25", 25 * 25, f->matrices[0]) &&
               read_file(folder, number, "R50", 50 * 50, f->matrices[1]) &&
               read_file(folder, number, "R100", 100 * 100, f->matrices[2]);
    for (int group = 0, start = 0; read && start < PLACES; group++) {
        int n = group < f->groups ? (int)f->sizes[group] : PLACES - start;
        for (int i = 0; i < n; i++)
            f->tens[start++] = power_of_ten(base_of(number), i, n);
    }
    return read;
}

static double oscillate(double v) {
    if (v == 0)
        return 0;
    double h = log(fabs(v));
    return copysign(exp(h + 0.049 * (sin((v > 0 ? 10 : 5.5) * h) + sin((v > 0 ? 7.9 : 3.1) * h))),
                    v);
}

static double base_value(const plain_lsgo *f, const double *v, int start, int n) {
    base kind = base_of(f->number);
    double sum = 0, other = 0;
    for (int i = 0; i < n; i++) {
        double z = oscillate(v[i]);
        if (kind != ELLIPTIC && z > 0)
            z = pow(z, 1 + 0.2 * i / (n - 1) * sqrt(z));
        if (kind == SCHWEFEL) {
            other += z;
            sum += other * other;
            continue;
        }
        double tens = f->tabulated ? f->tens[start + i] : power_of_ten(kind, i, n);
        if (kind == ELLIPTIC) {
            sum += tens * z * z;
        } else {
            z *= tens;
            sum += z * z;
            other += cos(2 * M_PI * z);
        }
    }
    if (kind == ACKLEY)
        return -20 * exp(-0.2 * sqrt(sum / n)) - exp(other / n) + 20 + M_E;
    return kind == RASTRIGIN ? sum - 10 * other + 10 * n : sum;
}

static double rosenbrock(const plain_lsgo *f, const double *x) {
    double sum = 0;
    for (int i = 0; i < PLACES - 1; i++) {
        double y = x[i] - f->shift[i], gap = y * y - (x[i + 1] - f->shift[i + 1]);
        sum += 100 * gap * gap + (y - 1) * (y - 1);
    }
    return sum;
}

static double group_value(const plain_lsgo *f, const double *x, int group, int start) {
    int n = (int)f->sizes[group], overlap = f->number >= 13 ? 5 * group : 0;
    double gathered[100], rotated[100];
    for (int j = 0; j < n; j++) {
        int variable = (int)f->permutation[start - overlap + j] - 1;
        gathered[j] = x[variable] - f->shift[f->number == 14 ? start + j : variable];
    }
    for (int i = 0; i < n; i++) {
        rotated[i] = 0;
        for (int j = 0; j < n; j++)
            rotated[i] += f->matrices[n / 50][i * n + j] * gathered[j];
    }
    return f->weights[group] * base_value(f, rotated, start, n);
}

double plain_lsgo_value(const plain_lsgo *f, const double *x) {
    if (f->number == 12)
        return rosenbrock(f, x);
    double sum = 0, rest[PLACES], squares = 0;
    int start = 0;
    for (int group = 0; group < f->groups; start += (int)f->sizes[group++])
        sum += group_value(f, x, group, start);
    if (start >= PLACES)
        return sum;
    int n = PLACES - start;
    for (int j = 0; j < n; j++) {
        int variable = f->groups ? (int)f->permutation[start + j] - 1 : j;
        rest[j] = x[variable] - f->shift[variable];
        squares += rest[j] * rest[j];
    }
    return sum + (f->number == 7 ? squares : base_value(f, rest, start, n));
}
