#include "optimize/algorithms/cmaes/surrogate.h"

#include "base/memory.h"
#include "evolve/numeric/cholesky.h"

/* A fit takes time by the cube of its terms. Beyond the first many variables it has no products of
 * different ones. */
enum { MOST_FOR_PRODUCTS = 12, MOST_VARIABLES = 45, MOST_BUDGET = 1000 /* for each variable */ };
enum { LEAST_COMPARED = 15, ROWS_A_TERM = 2 };
static const double TRUSTED_AGREEMENT = 0.85;

bool ew_surrogate_suits(const ew_island_plan *plan) {
    uint64_t n = plan->space->variables;
    return n <= MOST_VARIABLES && !plan->space->constraints && plan->budget &&
           plan->budget <= (n <= MOST_FOR_PRODUCTS ? MOST_BUDGET : MOST_BUDGET / 5) * n;
}

static size_t all_terms(size_t n) {
    return (n + 1) * (n + 2) / 2;
}

void ew_surrogate_take(ew_surrogate *model, ew_store *store, ew_cma *cma,
                       const ew_archive *archive) {
    size_t n = cma->variables, terms = n <= MOST_FOR_PRODUCTS ? all_terms(n) : 2 * n + 1;
    size_t rows = ew_max(ROWS_A_TERM * terms, EW_MOST_SCREENED);
    *model = (ew_surrogate){cma, archive, terms, rows,
                            .trials = ew_trials_take(store, cma->plan.space, EW_MOST_SCREENED)};
    EW_TAKE(store, model->minimum, n);
    EW_TAKE(store, model->design, rows * terms);
    EW_TAKE(store, model->normal, terms * terms);
    EW_TAKE(store, model->coefficients, terms);
    EW_TAKE(store, model->features, terms);
    EW_TAKE(store, model->values, rows);
    EW_TAKE(store, model->fitted, rows);
    EW_TAKE(store, model->items, rows);
    EW_TAKE(store, model->spare, rows);
}

void ew_surrogate_restart(ew_surrogate *model) {
    memset(&model->now, 0, sizeof model->now);
    model->now.first_row = model->archive->count;
}

/* 1, the coordinates in which the samples are standard, their squares, and their products. */
static void expand(const ew_surrogate *model, const double *point, double *features) {
    const ew_cma *cma = model->cma;
    size_t n = cma->variables, term = 2 * n + 1;
    double *z = features + 1;
    features[0] = 1;
    ew_cma_standardise(cma, point, z);
    for (size_t i = 0; i < n && model->terms > n + 1; i++) {
        z[n + i] = z[i] * z[i];
        for (size_t j = 0; j < i && model->terms > 2 * n + 1; j++)
            features[term++] = z[i] * z[j];
    }
}

static double predict(const ew_surrogate *model, const double *point) {
    expand(model, point, model->features);
    return model->cma->routines->dot(model->features, model->coefficients, model->terms);
}

/* Least squares that weigh the better points more, and leave out the worst. */
static bool solve(ew_surrogate *model, size_t kept) {
    const ew_routines *routines = model->cma->routines;
    size_t terms = model->terms;
    double least = model->values[model->items[0].index];
    memset(model->normal, 0, terms * terms * sizeof(double));
    memset(model->coefficients, 0, terms * sizeof(double));
    for (size_t rank = 0; rank < kept; rank++) {
        size_t index = model->items[rank].index;
        const double *row = model->design + index * terms;
        double weight = 1 - 0.95 * (double)rank / (double)kept;
        weight *= weight;
        for (size_t i = 0; i < terms; i++)
            routines->add_rows(model->normal + i * terms, i + 1, row, terms,
                               &(double){weight * row[i]}, 1);
        routines->add_rows(model->coefficients, terms, row, terms,
                           &(double){weight * (model->values[index] - least)}, 1);
    }
    for (size_t i = 0; i < terms; i++)
        model->normal[i * terms + i] += 1e-12 * (1 + model->normal[i * terms + i]);
    if (!ew_cholesky(routines, model->normal, terms))
        return false;
    ew_cholesky_solve(routines, model->normal, terms, model->coefficients);
    for (size_t i = 0; i < model->rows; i++)
        model->fitted[i] = routines->dot(model->design + i * terms, model->coefficients, terms);
    return isfinite(routines->dot(model->fitted, model->fitted, model->rows));
}

/* Uses the richest form that the points allow, and returns false if there is none. */
static bool fit(ew_surrogate *model) {
    const ew_archive *archive = model->archive;
    size_t n = model->cma->variables;
    uint64_t first = ew_max(model->now.first_row, archive->oldest);
    size_t most = ew_max(ROWS_A_TERM * model->most_terms, model->cma->run.population);
    size_t usable = 0;
    for (uint64_t row = archive->count; row-- > first && usable < most;)
        usable += isfinite(ew_archive_row(archive, row)[n]);
    model->terms = 10 * usable > 11 * model->most_terms ? model->most_terms
                   : 10 * usable > 11 * (2 * n + 1)     ? 2 * n + 1
                                                        : n + 1;
    if (usable <= model->terms)
        return false;
    model->rows = 0;
    for (uint64_t row = archive->count - 1; model->rows < usable; row--) {
        const double *point = ew_archive_row(archive, row);
        if (!isfinite(point[n]))
            continue;
        expand(model, point, model->design + model->rows * model->terms);
        model->values[model->rows] = point[n];
        model->items[model->rows].index = (uint32_t)model->rows;
        model->rows++;
    }
    ew_sort_by(model->items, model->spare, usable, model->values, 1);
    return solve(model, ew_min(usable, ew_max(usable * 3 / 4, model->terms * 11 / 10 + 1)));
}

/* Kendall's tau between the fit and the function, on the newest points. */
static double agreement(const ew_surrogate *model) {
    size_t count = ew_min(model->rows, ew_max(LEAST_COMPARED, model->now.done * 6 / 5));
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            double real = model->values[i] - model->values[j];
            sum += real == 0 ? 0 : (real > 0) == (model->fitted[i] > model->fitted[j]) ? 1 : -1;
        }
    }
    return 2 * sum / (double)(count * (count - 1));
}

static bool find_minimum(ew_surrogate *model) {
    const ew_cma *cma = model->cma;
    size_t n = cma->variables, term = 2 * n + 1;
    if (model->terms < term)
        return false;
    double *hessian = model->normal, *z = model->features;
    for (size_t i = 0; i < n; i++) {
        z[i] = -model->coefficients[1 + i];
        hessian[i * n + i] = 2 * model->coefficients[1 + n + i];
        for (size_t j = 0; j < i; j++)
            hessian[i * n + j] = model->terms > 2 * n + 1 ? model->coefficients[term++] : 0;
    }
    if (!ew_cholesky(cma->routines, hessian, n))
        return false;
    ew_cholesky_solve(cma->routines, hessian, n, z);
    ew_cma_shape(cma, z, model->minimum);
    for (size_t i = 0; i < n; i++)
        model->minimum[i] =
            ew_admissible(cma->plan.space, i, cma->mean[i] + cma->scale[i] * model->minimum[i]);
    return true;
}

static ew_trials sample(ew_surrogate *model) {
    ew_cma *cma = model->cma;
    ew_cmaes_algorithm.propose(cma);
    cma->trials.count = cma->run.population; /* without the mean */
    if (model->now.has_minimum)
        ew_cma_inject(cma, model->minimum);
    return cma->trials;
}

static bool screens(const ew_surrogate *model) {
    return model->cma->run.population <= EW_MOST_SCREENED;
}

/* Puts the samples that are still to be evaluated in the order of the fit. */
static void order_rest(ew_surrogate *model) {
    const ew_trials *samples = &model->cma->trials;
    uint32_t *rest = model->now.order + model->now.done, count = samples->count - model->now.done;
    for (size_t i = 0; i < count; i++) {
        model->items[i].index = rest[i];
        model->now.values[rest[i]] = predict(model, samples->points + rest[i] * samples->stride);
    }
    ew_sort_by(model->items, model->spare, count, model->now.values, 1);
    for (size_t i = 0; i < count; i++)
        rest[i] = model->items[i].index;
}

void ew_surrogate_next(ew_surrogate *model) {
    if (model->now.wanted || !screens(model))
        return;
    uint32_t count = model->now.wanted = sample(model).count;
    for (uint32_t i = 0; i < count; i++)
        model->now.order[i] = i;
    if (fit(model)) {
        order_rest(model);
        model->now.wanted = 1 + count / 10;
    }
}

ew_trials ew_surrogate_propose(ew_surrogate *model) {
    if (!screens(model))
        return ew_cmaes_algorithm.propose(model->cma);
    ew_trials samples = sample(model), *trials = &model->trials;
    trials->count = model->now.wanted - model->now.done;
    for (size_t i = 0; i < trials->count; i++)
        memcpy(trials->points + i * trials->stride,
               samples.points + model->now.order[model->now.done + i] * samples.stride,
               samples.stride * sizeof(double));
    return *trials;
}

/* Unless all were evaluated, all are ranked by the fit, which is made to agree on the least. */
static void end_generation(ew_surrogate *model, bool fitted) {
    ew_trials *samples = &model->cma->trials;
    double least = INFINITY, least_predicted = INFINITY;
    for (size_t i = 0; i < samples->count; i++) {
        size_t own = model->now.order[i];
        bool failed = i < model->now.done && isinf(model->now.values[own]);
        samples->values[own] = model->now.done == samples->count || failed
                                   ? model->now.values[own]
                                   : predict(model, samples->points + own * samples->stride);
        samples->violations[own] = failed ? INFINITY : 0;
        least_predicted = fmin(least_predicted, samples->values[own]);
        least = i < model->now.done ? fmin(least, model->now.values[own]) : least;
    }
    for (size_t i = 0; model->now.done < samples->count && i < samples->count; i++)
        samples->values[i] = samples->values[i] - least_predicted + least;
    model->now.has_minimum = fitted && find_minimum(model);
    model->now.done = model->now.wanted = 0;
    ew_cmaes_algorithm.accept(model->cma);
}

void ew_surrogate_accept(ew_surrogate *model) {
    if (!screens(model)) {
        ew_cmaes_algorithm.accept(model->cma);
        return;
    }
    uint32_t count = model->cma->trials.count;
    for (size_t i = 0; i < model->trials.count; i++)
        model->now.values[model->now.order[model->now.done++]] = model->trials.values[i];
    bool fitted = fit(model), has_value = isfinite(model->trials.values[0]);
    if (model->now.done == count ||
        (fitted && has_value && agreement(model) >= TRUSTED_AGREEMENT)) {
        end_generation(model, fitted);
        return;
    }
    if (fitted)
        order_rest(model);
    model->now.wanted = fitted ? (uint32_t)ew_min(count, (3 * model->now.done + 1) / 2) : count;
}

void ew_surrogate_transfer(ew_surrogate *model, ew_record *record) {
    uint32_t population = model->cma->run.population;
    EW_RECORD_VALUE(record, model->now);
    EW_RECORD_ARRAY(record, model->minimum, model->cma->variables);
    record->failed |= model->now.wanted > ew_min(population, EW_MOST_SCREENED) ||
                      model->now.done + (model->now.wanted > 0) > model->now.wanted;
    for (size_t i = 0; model->now.wanted && i < ew_min(population, EW_MOST_SCREENED); i++)
        record->failed |= model->now.order[i] >= population;
}
