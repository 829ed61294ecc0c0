/* What CMA-ES learns from a ranked generation. */
#include "kernels/optimize/maths.h"
#include "optimize/algorithms/cmaes/cmaes.h"

/* Of a range: the widest deviation worth sampling. */
static const double WIDEST = 0.5;

static ew_cma_rates rates_for(const ew_cma *cma, double parameters, double worse_parents) {
    double n = (double)cma->variables, population = cma->run.population, parents = cma->parents;
    double three_quarters = sqrt((n + 1) * sqrt(n + 1));
    ew_cma_rates rates = {.path = 1 / (2 * (parameters / n + 1) * three_quarters + parents / 2)};
    double evidence = parents + 1 / parents - 2 + population / (2 * (population + 5));
    rates.samples = fmin(1 - rates.path, evidence * rates.path);
    rates.negative = fmin(1 + rates.path / rates.samples, 1 + 2 * worse_parents / (parents + 2));
    return rates;
}

void ew_cma_tune(ew_cma *cma) {
    double n = (double)cma->variables, sums[2] = {0}, squares[2] = {0};
    for (size_t rank = 0; rank < cma->run.population; rank++) {
        double weight = ew_log64((cma->run.population + 1) / (2 * ((double)rank + 1)));
        cma->weights[rank] = weight;
        sums[weight < 0] += fabs(weight);
        squares[weight < 0] += weight * weight;
    }
    for (size_t rank = 0; rank < cma->run.population; rank++)
        cma->weights[rank] /= sums[cma->weights[rank] < 0];
    double parents = cma->parents = sums[0] * sums[0] / squares[0];
    double worse_parents = sums[1] * sums[1] / squares[1];
    cma->sigma_rate = (parents + 2) / (n + parents + 5);
    cma->sigma_damping =
        1 + cma->sigma_rate + 2 * fmax(0, sqrt(fmax(0, parents - 1) / (n + 1)) - 1);
    cma->diagonal = rates_for(cma, n, worse_parents);
    cma->correlations = rates_for(cma, n * (n + 1) / 2, worse_parents);
    cma->shape_rate = sqrt(parents * (cma->full ? cma->correlations : cma->diagonal).path) / 2;
}

static void extend_path(const ew_cma *cma, double *path, double *weight, double rate,
                        const double *step, bool moving) {
    double fresh = moving ? rate * (2 - rate) : 0, gain = sqrt(fresh * cma->parents);
    for (size_t i = 0; i < cma->variables; i++)
        path[i] = (1 - rate) * path[i] + gain * step[i];
    *weight = (1 - rate) * (1 - rate) * *weight + fresh;
}

/* Returns the factor on the overall step size, sigma. */
static double move_mean(ew_cma *cma) {
    ew_cma_run *run = &cma->run;
    size_t n = cma->variables;
    memset(cma->work, 0, n * sizeof *cma->work);
    for (size_t rank = 0; cma->weights[rank] > 0; rank++)
        cma->routines->add_rows(cma->work, n, cma->normals + cma->order[rank].index * n, n,
                                cma->weights + rank, 1);
    ew_cma_shape(cma, cma->work, cma->step);
    for (size_t i = 0; i < n; i++)
        cma->mean[i] += cma->scale[i] * cma->step[i];

    extend_path(cma, cma->sigma_path, &run->sigma_path_weight, cma->sigma_rate, cma->work, true);
    double count = (double)n, squared = cma->routines->dot(cma->sigma_path, cma->sigma_path, n);
    /* While sigma is far too small the path is long for that reason alone. */
    bool settled = squared / run->sigma_path_weight / count < 2 + 4 / (count + 1);
    extend_path(cma, cma->shape_path, &run->shape_path_weight, cma->shape_rate, cma->step, settled);
    double expected = sqrt(count) * (1 - 1 / (4 * count) + 1 / (21 * count * count));
    double excess = sqrt(squared) / expected - sqrt(run->sigma_path_weight);
    return ew_exp64(fmin(1, cma->sigma_rate / cma->sigma_damping * excess));
}

/* Gives each row of the normals its share, and returns what an unselected sample would add.
 * Worse samples count at a standard length, so that none can make a variance negative. */
static double share_out(ew_cma *cma, ew_cma_rates rates) {
    size_t n = cma->variables, population = cma->run.population;
    for (size_t rank = 0; rank < population; rank++) {
        const double *z = cma->normals + cma->order[rank].index * n;
        double weight = cma->weights[rank];
        if (weight < 0)
            weight *= rates.negative * (double)n / (cma->routines->dot(z, z, n) + 1e-30);
        cma->shares[cma->order[rank].index] = rates.samples * weight;
    }
    cma->shares[population] = rates.path;
    return rates.samples * (1 - rates.negative) + rates.path * cma->run.shape_path_weight;
}

/* Squares the normals. This update would undo the correlations, so it is slow beside them, and
 * slower the stronger they are. */
static void update_scales(ew_cma *cma) {
    size_t n = cma->variables, rows = cma->run.population + 1;
    double expected = share_out(cma, cma->diagonal), pivot = cma->run.least_pivot;
    double damping = cma->full ? 6 * fmax(1, 4 * (1 / (pivot * pivot) - 1)) : 2;
    for (size_t i = 0; i < rows * n; i++)
        cma->normals[i] *= cma->normals[i];
    memset(cma->work, 0, n * sizeof *cma->work);
    cma->routines->add_rows(cma->work, n, cma->normals, n, cma->shares, rows);
    for (size_t i = 0; i < n; i++) {
        double growth = ew_within((cma->work[i] - expected) / damping, -0.5, 0.5);
        cma->scale[i] *= 1 + growth * (1 + growth / 2);
    }
}

/* An integer keeps enough deviation to change now and then. */
static void limit_deviations(ew_cma *cma, double sigma) {
    const ew_space *space = cma->plan.space;
    double whole = ew_within(cma->parents / (double)cma->variables, 0.1, 0.2);
    for (size_t i = 0; i < cma->variables; i++)
        cma->scale[i] = ew_within(sigma * cma->scale[i], ew_is_integer(space, i) ? whole : 0,
                                  WIDEST * ew_range(space, i));
}

void ew_cma_update(ew_cma *cma) {
    size_t n = cma->variables, population = cma->run.population;
    double sigma = move_mean(cma), *path = cma->normals + population * n;
    memcpy(path, cma->shape_path, n * sizeof *path);
    ew_cma_unshape(cma, path);
    if (cma->full) {
        ew_cma_gather(cma, population + 1, share_out(cma, cma->correlations));
        double rate = cma->correlations.path + cma->correlations.samples;
        if (++cma->run.unfactored * rate * (double)n >= 0.2)
            ew_cma_factor(cma);
    }
    update_scales(cma);
    limit_deviations(cma, sigma);
}
