#include "select/models/descent.h"

enum { MOST_TRIALS = 16, IDLE_STEPS = 3, MOST_FACTORED = 192 };

typedef struct descent {
    ew_columns columns;
    const ew_response *response;
    ew_descent_plan plan;
    size_t size, free_size;
    float *coefficients, *gradient, *before, *direction;
    float *scores, *trial, *change, *residuals;
    double curvature; /* of the loss in the scores, as last seen */
    ew_columns root;  /* of the preconditioner's inverse; without values if there is none */
    float *solved, *spare;
} descent;

static double dot(const descent *work, const float *a, const float *b) {
    return ew_dot(work->response->kernels, a, b, work->size);
}

/* The same over the penalised coefficients, times the penalty. */
static double penalised_dot(const descent *work, const float *a, const float *b) {
    double sum = dot(work, a, b);
    for (size_t i = 0; i < work->free_size; i++)
        sum -= (double)a[i] * b[i];
    return work->plan.penalty * sum;
}

static void add_multiple(float *sum, const float *base, float factor, const float *change,
                         size_t count) {
    for (size_t i = 0; i < count; i++)
        sum[i] = base[i] + factor * change[i];
}

/* Leaves the scores and residuals of that step in `trial` and `residuals`. */
static double slope_of_loss(const descent *work, double step) {
    size_t size = ew_response_size(work->response);
    add_multiple(work->trial, work->scores, (float)step, work->change, size);
    ew_find_residuals(work->response, work->trial, work->residuals);
    return ew_dot(work->response->kernels, work->residuals, work->change, size);
}

/* Finds where the slope along the direction is about 0, by secants within a bracket. Slopes alone
 * need no logarithm, and keep their digits where a float's loss would not. */
static double find_step(descent *work, double first_slope) {
    double along = penalised_dot(work, work->coefficients, work->direction);
    if (work->plan.pull)
        along -= dot(work, work->plan.pull, work->direction);
    double bend = fmax(0, penalised_dot(work, work->direction, work->direction));
    double reach = ew_dot(work->response->kernels, work->change, work->change,
                          ew_response_size(work->response));
    double step = -first_slope / (work->curvature * reach + bend + 1e-30);
    double low = 0, low_slope = first_slope, high = INFINITY, high_slope = 0;
    for (int trial = 1;; trial++) {
        double slope = slope_of_loss(work, step) + along + step * bend;
        if (fabs(slope) <= -0.02 * first_slope || trial == MOST_TRIALS) {
            double seen = ((slope - first_slope) / step - bend) / (reach + 1e-30);
            work->curvature = fmin(fmax(seen, 1e-6), 1e3);
            return step;
        }
        *(slope < 0 ? &low : &high) = step;
        *(slope < 0 ? &low_slope : &high_slope) = slope;
        if (isinf(high))
            step /= fmax(0.1, 1 - slope / first_slope);
        else
            step = low + (high - low) * fmin(0.9, fmax(0.1, low_slope / (low_slope - high_slope)));
    }
}

/* Returns the gradient, divided by the preconditioner if there is one. */
static const float *precondition(const descent *work) {
    const ew_kernels *kernels = work->response->kernels;
    size_t outputs = work->response->outputs, width = work->root.width;
    if (!work->root.values)
        return work->gradient;
    float *own = work->spare, *half = own + width;
    for (size_t output = 0; output < outputs; output++) {
        for (size_t i = 0; i < work->root.count; i++)
            own[i] = work->gradient[i * outputs + output];
        kernels->dots(own, work->root, half, 1);
        memset(own, 0, width * sizeof *own);
        kernels->combine(work->root, (ew_weights){half, 1, 1, 0}, own);
        for (size_t i = 0; i < work->root.count; i++)
            work->solved[i * outputs + output] = own[i];
    }
    return work->solved;
}

/* Factoring the products turns an identity matrix below them into a root of their inverse. */
static bool start_preconditioner(descent *work, ew_arena *memory) {
    uint32_t count = work->columns.count, width = (uint32_t)ew_round_up(count, EW_TILE);
    ew_columns both = ew_columns_new(count, 2 * (size_t)width, memory);
    work->solved = ew_floats(memory, work->size);
    work->spare = ew_floats(memory, both.width);
    if (!both.values || !work->solved || !work->spare)
        return false;
    ew_gram(work->response->kernels, work->columns, both);
    double ridge = work->plan.penalty / work->response->loss->usual_curvature;
    /* The share keeps rounding errors from taking a pivot. */
    for (size_t i = 0; i < count; i++) {
        float *diagonal = &ew_column_at(both, i)[i];
        *diagonal += (float)(i < work->plan.free_columns ? 0 : fmax(ridge, 1e-5 * *diagonal));
        diagonal[width] = 1;
    }
    work->response->kernels->factor(both, 0);
    work->root = (ew_columns){both.values + width, count, width, both.stride};
    return true;
}

/* Polak and Ribiere's direction. Returns the slope along it. */
static double turn(descent *work, double *squares) {
    float *spare = work->before;
    work->before = work->gradient;
    work->gradient = spare;
    ew_find_gradient(work->response, work->columns, work->residuals, work->gradient);
    float *penalised = work->gradient + work->free_size;
    add_multiple(penalised, penalised, (float)work->plan.penalty,
                 work->coefficients + work->free_size, work->size - work->free_size);
    if (work->plan.pull)
        add_multiple(work->gradient, work->gradient, -1, work->plan.pull, work->size);
    const float *steepest = precondition(work);
    double now = dot(work, steepest, work->gradient);
    double kept = *squares > 0 ? (now - dot(work, steepest, work->before)) / *squares : 0;
    if (!(kept > 0) || kept * dot(work, work->gradient, work->direction) > now / 2)
        kept = 0;
    *squares = now;
    for (size_t i = 0; i < work->size; i++)
        work->direction[i] = (float)kept * work->direction[i] - steepest[i];
    return dot(work, work->gradient, work->direction);
}

static void descend(descent *work) {
    const ew_response *response = work->response;
    ew_find_scores(response->kernels, work->columns, work->coefficients, response->outputs,
                   work->scores);
    ew_find_residuals(response, work->scores, work->residuals);
    double squares = 0;
    uint32_t patience = work->root.values ? 1 : IDLE_STEPS;
    for (uint32_t taken = 0, idle = 0; taken < work->plan.steps && idle < patience; taken++) {
        double slope = turn(work, &squares);
        if (!(slope < -1e-12))
            return;
        ew_find_scores(response->kernels, work->columns, work->direction, response->outputs,
                       work->change);
        double step = find_step(work, slope);
        if (!(step > 0 && step < 1e30))
            return;
        add_multiple(work->coefficients, work->coefficients, (float)step, work->direction,
                     work->size);
        float *spare = work->scores;
        work->scores = work->trial;
        work->trial = spare;
        idle = -slope * step / 2 < work->plan.tolerance ? idle + 1 : 0;
    }
}

bool ew_descend(ew_columns columns, const ew_response *response, ew_descent_plan plan,
                float *coefficients) {
    ew_arena memory = {0};
    size_t size = (size_t)columns.count * response->outputs, scores = ew_response_size(response);
    descent work = {.columns = columns,
                    .response = response,
                    .plan = plan,
                    .size = size,
                    .free_size = (size_t)plan.free_columns * response->outputs,
                    .gradient = ew_floats(&memory, size),
                    .before = ew_floats(&memory, size),
                    .direction = ew_floats(&memory, size),
                    .scores = ew_floats(&memory, scores),
                    .trial = ew_floats(&memory, scores),
                    .change = ew_floats(&memory, scores),
                    .residuals = ew_floats(&memory, scores),
                    .curvature = response->loss->first_curvature};
    work.coefficients = coefficients;
    bool ready = work.gradient && work.before && work.direction && work.scores && work.trial &&
                 work.change && work.residuals;
    if (ready && plan.preconditioned && columns.count <= MOST_FACTORED)
        ready = start_preconditioner(&work, &memory);
    if (ready)
        descend(&work);
    ew_arena_free(&memory);
    return ready;
}
