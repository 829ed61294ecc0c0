/* The built-in problems, by name. */
#ifndef EW_OPTIMIZE_OBJECTIVES_CATALOGUE_H
#define EW_OPTIMIZE_OBJECTIVES_CATALOGUE_H

#include "optimize/objectives/objective.h"

typedef struct ew_test_problem {
    const char *name;
    ew_family family;
    int function;       /* the kernel's name for it; for LSGO, its number */
    uint32_t variables; /* by default; for DTLZ, those beyond the objectives less one */
    double lower, upper;
    double best;  /* each coordinate of the unshifted optimum */
    double flops; /* for each variable */
} ew_test_problem;

/* Leaves in `objective` whatever it has made, even after a failure. */
ew_status ew_lsgo_make(const ew_test_problem *problem, const char *folder, ew_objective **objective,
                       ew_error *error);

/* Reads exactly `count` numbers, separated by commas, semicolons or white space. */
ew_status ew_lsgo_read_numbers(const char *path, size_t count, double *numbers, ew_error *error);

#endif
