/* What an objective is made of. */
#ifndef EW_OPTIMIZE_OBJECTIVES_OBJECTIVE_H
#define EW_OPTIMIZE_OBJECTIVES_OBJECTIVE_H

#include "evowatt/objective.h"
#include "kernels/optimize/team.h"
#include "runtime/backends/cpu/per_isa.h"
#include "runtime/job.h"

typedef enum ew_family { EW_CLASSIC, EW_FRONTS, EW_LSGO, EW_SOURCE } ew_family;

/* `stride` counts doubles from one point to the next, and `work` has room for one point's. */
typedef void ew_solver(const ew_objective_form *form, const double *points, size_t stride,
                       size_t count, double *outputs, double *work);

typedef struct ew_objective_solvers {
    ew_solver *of_family[EW_SOURCE];
} ew_objective_solvers;

extern const ew_objective_solvers EW_FOR_EVERY_ISA(ew_objective_solvers);

/* A stage, as the mapping's model sees it. All figures but the width are for one item. */
typedef struct ew_objective_operation {
    const char *name;
    double width; /* items that threads can share */
    double flops;
    double state, work, tables; /* doubles read or written, by the memory that holds them */
} ew_objective_operation;

enum { EW_MOST_STAGES = 6 };

struct ew_objective {
    atomic_int users;
    ew_objective_facts facts;
    ew_family family;
    ew_objective_form *form; /* with the family's data after it */
    size_t form_bytes;
    ew_objective_operation operations[EW_MOST_STAGES];
    double *box; /* the lower bounds, the upper ones and the optimum */
    /* Of a source file: */
    char *name;
    char *text;       /* for devices */
    char vendors[32]; /* what it uses that devices do otherwise; or empty */
    ew_solver *solver;
    void *library;
};

/* With one user, and the form's head filled in. NULL without memory. */
ew_objective *ew_objective_new(ew_family family, ew_objective_form head, size_t form_bytes);
/* Gives it a box with these bounds for every variable; returns its optimum, which is all zero. */
double *ew_objective_set_box(ew_objective *objective, double lower, double upper);
/* Derives the remaining facts, once the form and the operations are complete. */
void ew_objective_finish(ew_objective *objective, const char *name);
/* Adds a user, whom ew_objective_free removes. */
void ew_objective_hold(ew_objective *objective);

ew_solver *ew_objective_solver(const ew_objective *objective, ew_isa isa);
/* Defines ew_objective_stage for kernels/optimize/search.cl. */
const char *ew_objective_device_text(const ew_objective *objective);

/* On this thread, in the workspace's scratch. It counts no evaluations. False without memory. */
bool ew_objective_solve(const ew_objective *objective, const double *points, size_t stride,
                        size_t count, double *outputs, ew_workspace *workspace);

#endif
