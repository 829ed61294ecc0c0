/* Functions to minimise that run on the CPU and on any device, with identical results: the built-in
 * test problems, and source files in the kernel language. */
#ifndef EVOWATT_OBJECTIVE_H
#define EVOWATT_OBJECTIVE_H

#include <stddef.h>
#include <stdint.h>

#include "evowatt/status.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { EW_OBJECTIVE_MOST_VARIABLES = 1000000, EW_OBJECTIVE_MOST_OUTPUTS = 1000 };

/* It never changes, so any threads may use it at once. */
typedef struct ew_objective ew_objective;

/* Zero gives each member's default. */
typedef struct ew_problem_options {
    const char *name; /* in any letter case */
    uint32_t variables;
    uint32_t objectives; /* of a DTLZ problem; 3 by default */
    uint64_t shift;      /* a seed that moves the optimum within the middle 80% of the box */
    const char *data;    /* for LSGO, the folder of the suite's files, such as F1-xopt.txt */
    double offset;       /* is added to the values of a problem with one objective */
    EW_RESERVED(7);
} ew_problem_options;

/* The pointers live as long as the objective. */
typedef struct ew_objective_facts {
    const char *name;
    uint32_t variables, objectives, constraints;
    const double *lower, *upper; /* the problem's usual box; NULL for a source file */
    const double *optimum;       /* a best point; NULL if none is known */
    uint64_t identity;           /* a hash of all that decides the values */
    double operations;           /* roughly, for one point */
    uint32_t equalities;         /* how many of the constraints, the last ones */
    EW_RESERVED(3);
} ew_objective_facts;

/* The names of the problems, from index 0; NULL after the last. */
EW_API const char *ew_problem_name(size_t index);

EW_API ew_status ew_objective_from_problem(const ew_problem_options *options,
                                           ew_objective **objective, ew_error *error);

/* Compiles a file with the C compiler that $CC names, else `cc`. The file is code, and runs in this
 * process. docs/optimize.md describes the language. */
EW_API ew_status ew_objective_from_source(const char *path, uint32_t variables,
                                          ew_objective **objective, ew_error *error);

EW_API void ew_objective_free(ew_objective *objective);

EW_API ew_objective_facts ew_objective_describe(const ew_objective *objective);

/* On this thread. `points` has a row of `variables` for each point, and `outputs` gets a row of the
 * objectives and then the constraints. */
EW_API ew_status ew_objective_evaluate(const ew_objective *objective, const double *points,
                                       size_t count, double *outputs, ew_error *error);

#ifdef __cplusplus
}
#endif
#endif
