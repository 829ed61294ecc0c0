/* The course of a run, and its line search. */
#include "optimize/algorithms/sqp/sqp.h"

enum { MOST_LENGTHS = 12, MOST_RESETS = 3 };
/* In units of the reach: the longest first trial for each variable, and a step too short to learn
 * from. */
static const double LONGEST_STEP = 0.3, SLIGHT_STEP = 1e-10;
/* A run gives up when it lags the best point by so many times what it lately gained. */
static const double HOPELESS_LAG = 4;

void ew_sqp_take(ew_sqp *sqp, ew_store *store, const ew_island_plan *plan, ew_isa isa) {
    const ew_space *space = plan->space;
    *sqp = (ew_sqp){space, ew_routines_for(isa), .width = 1 + (size_t)space->constraints};
    EW_TAKE(store, sqp->axes, space->variables);
    EW_TAKE(store, sqp->reach, space->variables);
    for (uint32_t axis = 0; axis < space->variables && !store->failed; axis++) {
        sqp->axes[sqp->n] = axis;
        sqp->reach[sqp->n] = ew_reach(plan, axis);
        sqp->n += ew_range(space, axis) > 0 && !ew_is_integer(space, axis);
    }
    size_t n = sqp->n, width = sqp->width;
    const struct {
        double **array;
        size_t count;
    } parts[] = {{&sqp->point, space->variables},
                 {&sqp->outputs, width},
                 {&sqp->best_outputs, width},
                 {&sqp->probes, 2 * n},
                 {&sqp->probed, 2 * n * (width + 1)},
                 {&sqp->slopes, width * n},
                 {&sqp->hessian, n * n},
                 {&sqp->direction, n},
                 {&sqp->step, n},
                 {&sqp->lagrangian, n},
                 {&sqp->multipliers, width},
                 {&sqp->penalties, width}};
    enum { PARTS = sizeof parts / sizeof *parts };
    for (size_t i = 0; i < PARTS; i++)
        sqp->stored += parts[i].count;
    double *block = ew_store_take(store, sqp->stored, sizeof *block);
    for (size_t i = 0; block && i < PARTS; block += parts[i++].count)
        *parts[i].array = block;
    sqp->trials = ew_trials_take(store, space, 2 * n + 1);
    EW_TAKE(store, sqp->trials.constraints, (2 * n + 1) * space->constraints);
    ew_qp_take(&sqp->qp, store, n, space->constraints, space->equalities, isa);
    EW_TAKE(store, sqp->factor, n * n);
    EW_TAKE(store, sqp->gradient, n);
    EW_TAKE(store, sqp->work, n + width);
    EW_TAKE(store, sqp->lengths, width);
}

void ew_sqp_begin(ew_sqp *sqp, const double *point) {
    sqp->run = (ew_sqp_run){.stage = sqp->n ? EW_SQP_START : EW_SQP_IDLE};
    memset(sqp->point, 0, sqp->stored * sizeof(double));
    memcpy(sqp->point, point, sqp->space->variables * sizeof *point);
}

/* A step that ends within rounding of a bound ends on it. */
static void move(const ew_sqp *sqp, double length, double *point) {
    const ew_space *space = sqp->space;
    for (size_t k = 0; k < sqp->n; k++) {
        size_t axis = sqp->axes[k];
        double step = length * sqp->direction[k] * sqp->reach[k];
        double beyond = point[axis] + (1 + 1e-12) * step;
        bool inside = beyond > space->lower[axis] && beyond < space->upper[axis];
        point[axis] = ew_admissible(space, axis, inside ? point[axis] + step : beyond);
    }
}

static double *add_trial(ew_sqp *sqp) {
    return memcpy(sqp->trials.points + sqp->trials.count++ * sqp->trials.stride, sqp->point,
                  sqp->trials.stride * sizeof(double));
}

ew_trials ew_sqp_propose(ew_sqp *sqp) {
    sqp->trials.count = 0;
    for (size_t probe = 0; sqp->run.stage == EW_SQP_SLOPES && probe < 2 * sqp->n; probe++)
        if (!isnan(sqp->probes[probe]))
            add_trial(sqp)[sqp->axes[probe / 2]] = sqp->probes[probe];
    if (sqp->trials.count == 0)
        move(sqp, sqp->run.length, add_trial(sqp));
    return sqp->trials;
}

/* The slopes may have misled it, so they get one more chance, as central differences. */
static void refine_or_end(ew_sqp *sqp) {
    if (sqp->run.differences != EW_FORWARD) {
        sqp->run.stage = EW_SQP_IDLE;
        return;
    }
    sqp->run.differences = EW_CENTRAL;
    ew_sqp_ask_slopes(sqp);
}

/* Nearly dependent constraints give huge multipliers, which spoil the model. */
static bool starts_afresh(ew_sqp *sqp) {
    if (sqp->width == 1 || sqp->run.updates == 0 || sqp->run.resets++ >= MOST_RESETS)
        return false;
    ew_sqp_reset(sqp);
    return true;
}

static void begin_line(ew_sqp *sqp) {
    ew_sqp_run *run = &sqp->run;
    if (!ew_sqp_find_direction(sqp) && !(starts_afresh(sqp) && ew_sqp_find_direction(sqp))) {
        run->stage = EW_SQP_IDLE;
        return;
    }
    double squares = sqp->routines->dot(sqp->direction, sqp->direction, sqp->n);
    run->stage = EW_SQP_LINE;
    run->tries = 0;
    run->length = fmin(1, LONGEST_STEP * sqrt((double)sqp->n / squares));
    run->best_length = run->best_change = 0;
}

static bool is_hopeless(const ew_sqp *sqp, ew_outcome best) {
    const ew_sqp_run *run = &sqp->run;
    double lately = fabs(run->recent[run->iteration % EW_SQP_RECENT] - sqp->outputs[0]);
    return run->iteration >= EW_SQP_RECENT && best.violation == 0 &&
           sqp->outputs[0] - best.value > HOPELESS_LAG * lately;
}

static void take_step(ew_sqp *sqp, ew_outcome best) {
    ew_sqp_run *run = &sqp->run;
    for (size_t k = 0; k < sqp->n; k++)
        sqp->step[k] = sqp->point[sqp->axes[k]];
    move(sqp, run->best_length, sqp->point);
    double longest = 0;
    for (size_t k = 0; k < sqp->n; k++) {
        sqp->step[k] = (sqp->point[sqp->axes[k]] - sqp->step[k]) / sqp->reach[k];
        longest = fmax(longest, fabs(sqp->step[k]));
    }
    run->recent[run->iteration++ % EW_SQP_RECENT] = sqp->outputs[0];
    memcpy(sqp->outputs, sqp->best_outputs, sqp->width * sizeof(double));
    bool slight =
        longest < SLIGHT_STEP || -run->best_change * run->unit < 1e-14 * fabs(sqp->outputs[0]);
    run->has_step = !slight;
    if (is_hopeless(sqp, best) || run->iteration > 100 + 10 * sqp->n)
        run->stage = EW_SQP_IDLE;
    else if (slight)
        refine_or_end(sqp);
    else
        ew_sqp_ask_slopes(sqp);
}

/* The next length to try, from a parabola through the last; 0 if the best will do. The dearer the
 * slopes are, the more a better length is worth. */
static double next_length(const ew_sqp *sqp, double change, bool gained) {
    const ew_sqp_run *run = &sqp->run;
    double length = run->length, rise = change - run->slope * length;
    if (isnan(change))
        return run->best_length > 0 ? 0 : length * (run->tries == 1 ? 0.9 : 0.4);
    double ratio = rise > 0 ? -run->slope * length / (2 * rise) : INFINITY;
    if (run->best_length == 0)
        return length * ew_within(ratio, 0.02, 0.5);
    double near = 1 + 6 / (double)sqp->n;
    if (!gained || sqp->width > 1 || (ratio < near && ratio * near > 1) ||
        (ratio < 1 && run->tries > 2))
        return 0;
    return length * fmin(ratio, 4);
}

static void read_line(ew_sqp *sqp, ew_outcome best) {
    ew_sqp_run *run = &sqp->run;
    double change = ew_sqp_read(sqp, 0, sqp->work) ? ew_sqp_merit_change(sqp, sqp->work) : NAN;
    bool gained = change < run->best_change && change < 1e-4 * run->slope * run->length;
    if (gained) {
        run->best_change = change;
        run->best_length = run->length;
        memcpy(sqp->best_outputs, sqp->work, sqp->width * sizeof(double));
    }
    run->tries++;
    run->length = next_length(sqp, change, gained);
    double longest = 0;
    for (size_t k = 0; k < sqp->n; k++)
        longest = fmax(longest, run->length * fabs(sqp->direction[k]));
    if (longest > 1e-14 && run->tries < MOST_LENGTHS)
        return;
    if (run->best_length > 0)
        take_step(sqp, best);
    else if (starts_afresh(sqp))
        begin_line(sqp);
    else
        refine_or_end(sqp);
}

void ew_sqp_accept(ew_sqp *sqp, ew_outcome best) {
    if (sqp->run.stage == EW_SQP_LINE)
        read_line(sqp, best);
    else if (sqp->run.stage == EW_SQP_START && ew_sqp_read(sqp, 0, sqp->outputs))
        ew_sqp_ask_slopes(sqp);
    else if (sqp->run.stage == EW_SQP_START)
        sqp->run.stage = EW_SQP_IDLE;
    else if (ew_sqp_read_slopes(sqp)) {
        ew_sqp_update(sqp);
        begin_line(sqp);
    }
}

void ew_sqp_transfer(ew_sqp *sqp, ew_record *record) {
    EW_RECORD_VALUE(record, sqp->run);
    EW_RECORD_ARRAY(record, sqp->point, sqp->stored);
}
