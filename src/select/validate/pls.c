/* Partial least squares on all features, the usual model for spectra. Each class is regressed
 * against the rest, and survival as its martingale residuals. Inner folds set the components. */
#include "base/error.h"
#include "select/targets/target.h"
#include "select/validate/baselines.h"

enum { MOST_COMPONENTS = 20, MOST_INNER_FOLDS = 6 };

typedef struct regression {
    const ew_kernels *kernels;
    ew_columns design; /* of the training rows, and then the tests */
    ew_columns targets;
    ew_columns scores; /* the components, after a constant one */
    float *balance;    /* each training row's weight */
    float *weights;    /* likewise, and 0 for a row that is left out */
    float *residuals, *weighted, *loadings;
    double errors[MOST_COMPONENTS + 1]; /* of the rows that were left out */
    ew_arena memory;
} regression;

static double weighted_dot(const regression *work, const float *a, const float *b) {
    double sum = 0;
    for (size_t row = 0; row < work->design.width; row++)
        sum += (double)work->weights[row] * a[row] * b[row];
    return sum;
}

static void take_off(const regression *work, const float *unit, float *values) {
    float along = (float)weighted_dot(work, unit, values);
    for (size_t row = 0; row < work->design.width; row++)
        values[row] -= along * unit[row];
}

/* A component is the features weighted by their covariances with the residuals, less its part
 * along the earlier ones. Rows without weight are carried along, and so predicted. */
static void add_component(const regression *work, size_t number) {
    float *own = ew_column_at(work->scores, number);
    size_t width = work->design.width;
    for (size_t row = 0; row < width; row++) {
        work->weighted[row] = work->weights[row] * work->residuals[row];
        own[row] = 1;
    }
    if (number > 0) {
        work->kernels->dots(work->weighted, work->design, work->loadings, 1);
        ew_find_scores(work->kernels, work->design, work->loadings, 1, own);
    }
    double whole = weighted_dot(work, own, own);
    for (size_t earlier = 0; earlier < 2 * number; earlier++) /* twice, for the rounding */
        take_off(work, ew_column_at(work->scores, earlier % number), own);
    double left = weighted_dot(work, own, own);
    float factor = left > 1e-9 * whole && left > 1e-24 ? (float)(1 / sqrt(left)) : 0;
    for (size_t row = 0; row < width; row++)
        own[row] *= factor;
    take_off(work, own, work->residuals);
}

static void fit(regression *work, size_t output, size_t components) {
    memcpy(work->residuals, ew_column_at(work->targets, output),
           work->design.width * sizeof(float));
    for (size_t number = 0; number <= components; number++) {
        add_component(work, number);
        for (size_t row = 0; row < work->design.width; row++)
            work->errors[number] += (double)(work->balance[row] - work->weights[row]) *
                                    work->residuals[row] * work->residuals[row];
    }
}

/* Returns 0 without memory. */
static size_t count_components(regression *work, const ew_scope *scope, const ew_split *split) {
    ew_row_list rows = split->references, training, tests;
    for (uint32_t fold = 0; fold < ew_min(MOST_INNER_FOLDS, ew_inner_fold_count(split)); fold++) {
        if (!ew_split_inner_fold(scope, split, rows, fold, &work->memory, &training, &tests))
            return 0;
        for (uint32_t i = 0, next = 0; i < rows.count; i++) {
            bool left_out = next < tests.count && tests.rows[next] == rows.rows[i];
            work->weights[i] = left_out ? 0 : work->balance[i];
            next += left_out;
        }
        for (size_t output = 0; output < work->targets.count; output++)
            fit(work, output, MOST_COMPONENTS);
    }
    size_t best = 1;
    for (size_t count = 2; count <= MOST_COMPONENTS; count++)
        best = work->errors[count] < work->errors[best] ? count : best;
    return best;
}

/* Where predictions are in the target's own units, `units` leads back to those. */
static bool start(regression *work, const ew_problem *problem, const ew_open_fold *fold,
                  ew_response *units) {
    ew_arena *memory = &work->memory;
    ew_row_list training = fold->split->references, tests = fold->outcome->tests;
    ew_row_list rows = {
        ew_arena_allocate(memory, (size_t)training.count + tests.count, sizeof(uint32_t)),
        training.count + tests.count};
    ew_coded_target coded;
    if (!rows.rows || !problem->target->code(problem, training, memory, &coded) ||
        !ew_response_init(units, work->kernels, &fold->training_set, memory))
        return false;
    memcpy(mempcpy(rows.rows, training.rows, training.count * sizeof(uint32_t)), tests.rows,
           tests.count * sizeof(uint32_t));
    work->design = ew_design_of_features(&fold->split->screen.scaler, fold->all, rows, memory);
    work->targets = ew_columns_new(coded.outputs, rows.count, memory);
    work->scores = ew_columns_new(MOST_COMPONENTS + 5, rows.count, memory);
    work->loadings = ew_floats(memory, work->design.count);
    if (!work->design.values || !work->targets.values || !work->scores.values || !work->loadings)
        return false;
    work->balance = ew_column_at(work->scores, MOST_COMPONENTS + 1);
    work->weights = work->balance + work->scores.stride;
    work->residuals = work->weights + work->scores.stride;
    work->weighted = work->residuals + work->scores.stride;
    memcpy(work->balance, coded.weights, training.count * sizeof(float));
    for (size_t output = 0; output < coded.outputs; output++)
        memcpy(ew_column_at(work->targets, output), coded.values + output * coded.width,
               training.count * sizeof(float));
    for (uint32_t i = 0; units->loss == &ew_squared_error && i < training.count; i++)
        work->targets.values[i] =
            (float)((problem->table->target[training.rows[i]] - units->centre) / units->spread);
    return true;
}

typedef struct pls_folds {
    const ew_scope *scope;
    const ew_open_fold *folds;
} pls_folds;

static bool run_fold(void *context, size_t index, ew_workspace *workspace) {
    const pls_folds *all = context;
    const ew_open_fold *fold = &all->folds[index];
    regression work = {.kernels = ew_kernels_for(workspace->isa)};
    ew_response units;
    size_t first = fold->split->references.count, tests = fold->outcome->tests.count;
    double *values = fold->outcome->predicted[EW_PLS].values;
    float *most = ew_floats(&work.memory, tests);
    size_t components = most && start(&work, all->scope->problem, fold, &units)
                            ? count_components(&work, all->scope, fold->split)
                            : 0;
    for (size_t output = 0; components && output < work.targets.count; output++) {
        memcpy(work.weights, work.balance, first * sizeof(float));
        fit(&work, output, components);
        for (size_t i = 0; i < tests; i++) {
            float score = -work.residuals[first + i];
            if (!fold->training_set.classes)
                values[i] = units.centre + units.spread * score;
            else if (work.targets.count == 1) /* the one column is that of the first class */
                values[i] = score < 0;
            else if (output == 0 || score > most[i])
                values[i] = (double)output;
            most[i] = output == 0 ? score : fmaxf(most[i], score);
        }
    }
    ew_arena_free(&work.memory);
    return components > 0;
}

ew_status ew_run_pls(ew_validation *validation, const ew_open_fold *folds, size_t count,
                     ew_error *error) {
    static const ew_job_kind pls_job = {.run = run_fold};
    size_t bytes = 0;
    for (const ew_open_fold *own = folds; own < folds + count; own++) {
        size_t tests = own->outcome->tests.count;
        own->outcome->predicted[EW_PLS].values =
            ew_arena_allocate(&validation->work, tests, sizeof(double));
        if (!own->outcome->predicted[EW_PLS].values)
            return EW_FAIL_MEMORY(error);
        bytes = ew_max(bytes, ew_count_dimensions(validation->scope->problem->table, own->all) *
                                  (own->split->references.count + tests) * sizeof(float));
    }
    return ew_scope_run(validation->scope, &pls_job, &(pls_folds){validation->scope, folds}, count,
                        bytes, error);
}
