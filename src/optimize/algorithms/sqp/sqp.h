/* Sequential quadratic programming, on finite differences of the objective and of each constraint.
 * Without constraints it is BFGS within the bounds. It moves only the real variables, each in units
 * of its reach. */
#ifndef EW_OPTIMIZE_ALGORITHMS_SQP_SQP_H
#define EW_OPTIMIZE_ALGORITHMS_SQP_SQP_H

#include "optimize/algorithms/sqp/qp.h"

enum { EW_SQP_IDLE, EW_SQP_START, EW_SQP_SLOPES, EW_SQP_LINE };
enum { EW_FORWARD, EW_CENTRAL, EW_COARSE };
enum { EW_SQP_RECENT = 4 };

/* The numbers of a run. Stored as it is. */
typedef struct ew_sqp_run {
    uint32_t stage, differences;
    uint32_t iteration, tries; /* of failed probes, or of lengths */
    uint32_t updates, has_step;
    uint32_t resets, unused;
    double unit; /* of the objective: its first gradient's length */
    double slope, length, best_length, best_change;
    double recent[EW_SQP_RECENT]; /* the values of the last iterations */
} ew_sqp_run;

typedef struct ew_sqp {
    const ew_space *space;
    const ew_routines *routines;
    size_t n, width; /* the variables that it moves, and the outputs */
    uint32_t *axes;
    double *reach;

    ew_sqp_run run;
    /* These lie side by side. `probes` has two places for each variable, and NaN where none waits.
     * Slopes are a row for each output, and `lagrangian` is that function's before the step. */
    double *point, *outputs, *best_outputs, *probes, *probed, *slopes, *hessian;
    double *direction, *step, *lagrangian, *multipliers, *penalties;
    size_t stored;

    ew_trials trials;
    ew_qp qp;
    double *factor, *gradient, *work, *lengths;
} ew_sqp;

void ew_sqp_take(ew_sqp *sqp, ew_store *store, const ew_island_plan *plan, ew_isa isa);
void ew_sqp_begin(ew_sqp *sqp, const double *point);
/* A run goes on while its stage is not EW_SQP_IDLE. It gives up if it cannot catch up with `best`.
 */
ew_trials ew_sqp_propose(ew_sqp *sqp);
void ew_sqp_accept(ew_sqp *sqp, ew_outcome best);
void ew_sqp_transfer(ew_sqp *sqp, ew_record *record);

/* slopes.c. The second takes the probes' outputs, and returns false while more are wanted. */
void ew_sqp_ask_slopes(ew_sqp *sqp);
bool ew_sqp_read_slopes(ew_sqp *sqp);

/* model.c. The first learns from the last step. The second sets the direction, the penalties and
 * the merit's slope, and returns false if there is no way down. */
void ew_sqp_update(ew_sqp *sqp);
bool ew_sqp_find_direction(ew_sqp *sqp);
/* Forgets the curvatures and the penalties. */
void ew_sqp_reset(ew_sqp *sqp);
/* How much worse `outputs` are than the point's own, by the objective and the penalties. */
double ew_sqp_merit_change(const ew_sqp *sqp, const double *outputs);

/* Copies a trial's objective and constraints, and returns whether all are finite. */
static inline bool ew_sqp_read(const ew_sqp *sqp, size_t trial, double *outputs) {
    bool finite = isfinite(outputs[0] = sqp->trials.values[trial]);
    for (size_t j = 1; j < sqp->width; j++) {
        /* One that is met without limit is no failure. */
        double value = sqp->trials.constraints[trial * (sqp->width - 1) + j - 1];
        finite &= isfinite(outputs[j] = value == -INFINITY ? -1e300 : value);
    }
    return finite;
}

#endif
