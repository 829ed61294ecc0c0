/* CMA-ES as a method: sampling, and restarts with a doubled population. */
#include "optimize/algorithms/cmaes/cmaes.h"

#include <stdlib.h>

#include "base/memory.h"
#include "kernels/optimize/maths.h"

enum { MOST_DOUBLINGS = 7, MOST_SAMPLED = 1 << 21 /* coordinates that doubling may lead to */ };
enum { MEAN_INTERVAL = 4, FEW_VARIABLES = 15 };
enum { SAMPLES, RESTART };                                              /* random streams */
static const double FIRST_DEVIATION = 0.25, DEVIATION_AT_A_START = 0.1; /* of a range */
static const double NEAR_A_BOUND = 3;                                   /* deviations */

static uint32_t default_population(const ew_space *space, uint64_t budget) {
    (void)budget;
    return 4 + (uint32_t)(3 * ew_log64(space->variables));
}

static uint32_t most_population(const ew_island_plan *plan) {
    uint32_t most = plan->population;
    for (int i = 0; i < MOST_DOUBLINGS && 2.0 * most * plan->space->variables <= MOST_SAMPLED; i++)
        most *= 2;
    return most;
}

/* Learning all correlations takes some tens of evaluations for each. */
static bool suits_full(const ew_island_plan *plan) {
    uint64_t n = plan->space->variables;
    return n <= 100 || (n <= 400 && plan->budget >= 20 * n * n);
}

static double separable_bytes(const ew_island_plan *plan) {
    return (16.0 * plan->space->variables + 72) * (most_population(plan) + 5);
}

static double full_bytes(const ew_island_plan *plan) {
    return separable_bytes(plan) + 24.0 * plan->space->variables * plan->space->variables;
}

static double bytes(const ew_island_plan *plan) {
    return suits_full(plan) ? full_bytes(plan) : separable_bytes(plan);
}

void ew_cma_resize(ew_cma *cma, uint32_t population) {
    cma->run.population = population;
    cma->run.improved = cma->run.generation;
    ew_cma_tune(cma);
}

/* With many variables a random point is far worse than the centre, and wide steps take long to
 * narrow, so the first run keeps nearer. */
static void begin_run(ew_cma *cma, uint32_t population, const double *start, double deviation) {
    const ew_island_plan *plan = &cma->plan;
    const ew_space *space = plan->space;
    size_t n = cma->variables;
    cma->run = (ew_cma_run){.median = EW_FAILED, .least_pivot = 1};
    ew_cma_resize(cma, population);
    ew_random random = ew_random_stream(plan->seed, plan->island, cma->restarts, RESTART);
    double nearness = cma->restarts ? 1 : fmin(1, sqrt(FEW_VARIABLES / (double)n));
    for (size_t i = 0; i < n; i++) {
        double share = 0.5 + 0.6 * nearness * (ew_share_of(ew_random_next(&random)) - 0.5);
        double width = start ? ew_reach(plan, i) : ew_range(space, i);
        cma->mean[i] = start ? start[i] : space->lower[i] + share * width;
        cma->scale[i] = deviation * nearness * (width + ew_is_integer(space, i));
        cma->sigma_path[i] = cma->shape_path[i] = 0;
    }
    for (size_t i = 0; cma->full && i < n * n; i++) {
        cma->factor[i] = i % (n + 1) == 0;
        cma->change[i] = 0;
    }
}

void ew_cma_restart(ew_cma *cma, uint32_t population, const double *start, double deviation) {
    cma->restarts++;
    cma->generation += cma->generation == 0; /* which would try the starts */
    begin_run(cma, population, start, deviation);
}

static void destroy(void *state) {
    ew_cma *cma = state;
    ew_arena_free(&cma->store.arena);
    free(cma);
}

static void *create_as(const ew_island_plan *plan, ew_isa isa, bool full) {
    ew_cma *cma = ew_allocate(1, sizeof *cma);
    if (!cma)
        return NULL;
    size_t n = plan->space->variables, rows = most_population(plan) + (size_t)1;
    *cma = (ew_cma){.plan = *plan,
                    .routines = ew_routines_for(isa),
                    .variables = n,
                    .full = full,
                    .most_population = most_population(plan)};
    double **vectors[] = {&cma->mean,       &cma->scale, &cma->sigma_path,
                          &cma->shape_path, &cma->step,  &cma->work};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        EW_TAKE(&cma->store, *vectors[i], n);
    EW_TAKE(&cma->store, cma->factor, full ? n * n : 0);
    EW_TAKE(&cma->store, cma->change, full ? n * n : 0);
    EW_TAKE(&cma->store, cma->root, full ? n * n : 0);
    EW_TAKE(&cma->store, cma->normals, rows * n);
    EW_TAKE(&cma->store, cma->weights, rows);
    EW_TAKE(&cma->store, cma->excesses, rows);
    EW_TAKE(&cma->store, cma->shares, rows);
    EW_TAKE(&cma->store, cma->row_weights, rows);
    EW_TAKE(&cma->store, cma->order, rows);
    EW_TAKE(&cma->store, cma->spare, rows);
    cma->best = ew_member_take(&cma->store, plan->space);
    cma->trials = ew_trials_take(&cma->store, plan->space, rows);
    if (cma->store.failed) {
        destroy(cma);
        return NULL;
    }
    begin_run(cma, plan->population, NULL, FIRST_DEVIATION);
    return cma;
}

static void *create_full(const ew_island_plan *plan, ew_isa isa) {
    return create_as(plan, isa, true);
}

static void *create_separable(const ew_island_plan *plan, ew_isa isa) {
    return create_as(plan, isa, false);
}

static void *create(const ew_island_plan *plan, ew_isa isa) {
    return create_as(plan, isa, suits_full(plan));
}

void ew_cma_standardise(const ew_cma *cma, const double *point, double *z) {
    for (size_t i = 0; i < cma->variables; i++) {
        double way = point[i] - cma->mean[i];
        z[i] = cma->scale[i] > 0 ? ew_within(way / cma->scale[i], -1e30, 1e30) : 0;
    }
    ew_cma_unshape(cma, z);
}

/* A sample outside the box is evaluated at the nearest point inside. */
static void sample(ew_cma *cma, size_t trial) {
    const ew_space *space = cma->plan.space;
    double *point = cma->trials.points + trial * cma->variables, squares = 0;
    ew_cma_shape(cma, cma->normals + trial * cma->variables, point);
    for (size_t i = 0; i < cma->variables; i++) {
        double value = point[i] = cma->mean[i] + cma->scale[i] * point[i];
        if (value >= space->lower[i] && value <= space->upper[i] && !ew_is_integer(space, i))
            continue;
        point[i] = ew_admissible(space, i, value);
        double excess = fabs(value - point[i]) - (ew_is_integer(space, i) ? 0.5 : 0);
        if (excess > 0 && cma->scale[i] > 0)
            squares += (excess / cma->scale[i]) * (excess / cma->scale[i]);
    }
    cma->excesses[trial] = squares;
}

/* It enters as a sample in its direction, no longer than a normal one could be. */
void ew_cma_inject(ew_cma *cma, const double *point) {
    double n = (double)cma->variables, *z = cma->normals;
    ew_cma_standardise(cma, point, z);
    double length = sqrt(cma->routines->dot(z, z, cma->variables));
    double longest = sqrt(n) + 2 * n / (n + 2);
    for (size_t i = 0; length > longest && i < cma->variables; i++)
        z[i] *= longest / length;
    sample(cma, 0);
}

/* Outside the box the function is flat, so samples lose places for their excess. Counting in
 * places needs no scale for the values. */
static void penalise(ew_cma *cma) {
    double places = cma->run.population * (1 / (double)cma->variables + 0.005);
    for (size_t rank = 0; rank < cma->run.population; rank++) {
        double *excess = &cma->excesses[cma->order[rank].index];
        *excess = (double)rank + places * *excess;
    }
    ew_sort_by(cma->order, cma->spare, cma->run.population, cma->excesses, 1);
}

/* With many variables the mean is far better than any sample. It takes no part in the update. The
 * penalty keeps it just short of an optimum on a bound, so every other time it is moved there. */
static void add_mean(ew_cma *cma) {
    const ew_space *space = cma->plan.space;
    double *point = cma->trials.points + cma->trials.count++ * cma->variables;
    double near = cma->generation / MEAN_INTERVAL % 2 ? 0 : NEAR_A_BOUND;
    for (size_t i = 0; i < cma->variables; i++) {
        double below = cma->mean[i] - space->lower[i], above = space->upper[i] - cma->mean[i];
        bool moves = !ew_is_integer(space, i) && fmin(below, above) < near * cma->scale[i];
        point[i] = !moves          ? ew_admissible(space, i, cma->mean[i])
                   : below < above ? space->lower[i]
                                   : space->upper[i];
    }
}

static bool tries_starts(const ew_cma *cma) {
    return cma->generation == 0 && cma->plan.start_count > 0;
}

static ew_trials propose(void *state) {
    ew_cma *cma = state;
    const ew_island_plan *plan = &cma->plan;
    size_t n = cma->variables;
    if (tries_starts(cma)) {
        cma->trials.count = plan->start_count;
        memcpy(cma->trials.points, plan->starts, plan->start_count * n * sizeof(double));
        return cma->trials;
    }
    cma->trials.count = cma->run.population;
    ew_random random = ew_random_stream(plan->seed, plan->island, cma->generation, SAMPLES);
    cma->routines->normals(&random, cma->normals, cma->trials.count * n);
    for (size_t k = 0; k < cma->trials.count; k++)
        sample(cma, k);
    if (cma->run.has_migrant)
        ew_cma_inject(cma, cma->best);
    if (cma->generation % MEAN_INTERVAL == MEAN_INTERVAL - 1)
        add_mean(cma);
    return cma->trials;
}

static bool has_collapsed(const ew_cma *cma) {
    const ew_space *space = cma->plan.space;
    for (size_t i = 0; i < cma->variables; i++)
        if (cma->scale[i] > 1e-15 * (fabs(cma->mean[i]) + 1e-5 * ew_range(space, i)))
            return false;
    return true;
}

static bool is_over(ew_cma *cma) {
    ew_cma_run *run = &cma->run;
    ew_outcome first = ew_trial_outcome(&cma->trials, cma->order[0].index);
    ew_outcome median = ew_trial_outcome(&cma->trials, cma->order[run->population / 2].index);
    bool flat = first.violation == median.violation &&
                !(median.value - first.value > 1e-14 * fabs(first.value));
    run->flat = flat ? run->flat + 1 : 0;
    run->generation++;
    if (ew_is_better(median, run->median)) {
        run->median = median;
        run->improved = run->generation;
    }
    double crossing = 30.0 * (double)cma->variables / run->population;
    return run->flat > 10 + crossing / 4 || run->least_pivot < 1e-10 || has_collapsed(cma) ||
           run->generation - run->improved > 120 + crossing + run->generation / 5.0;
}

static void accept(void *state) {
    ew_cma *cma = state;
    ew_outcome best = ew_keep_best_trial(cma->plan.space, &cma->trials, cma->best);
    if (tries_starts(cma)) {
        bool failed = isinf(best.value);
        begin_run(cma, cma->plan.population, failed ? cma->plan.starts : cma->best,
                  DEVIATION_AT_A_START);
        cma->generation++;
        return;
    }
    cma->generation++;
    cma->run.has_migrant = false;
    for (uint32_t i = 0; i < cma->run.population; i++)
        cma->order[i].index = i;
    ew_sort_by(cma->order, cma->spare, cma->run.population, cma->trials.values, 1);
    ew_sort_by(cma->order, cma->spare, cma->run.population, cma->trials.violations, 1);
    if (is_over(cma)) {
        size_t doubled = ew_min(2 * (size_t)cma->run.population, cma->most_population);
        ew_cma_restart(cma, (uint32_t)doubled, NULL, FIRST_DEVIATION);
    } else {
        penalise(cma);
        ew_cma_update(cma);
    }
}

static uint32_t emigrate(void *state, uint32_t most, double *members) {
    const ew_cma *cma = state;
    if (most > 0)
        memcpy(members, cma->best, ew_member_size(cma->plan.space) * sizeof *members);
    return most > 0;
}

static void immigrate(void *state, uint32_t count, const double *members) {
    ew_cma *cma = state;
    cma->run.has_migrant |= ew_keep_best_member(cma->plan.space, members, count, cma->best);
}

static void transfer(void *state, ew_record *record) {
    ew_cma *cma = state;
    size_t n = cma->variables;
    EW_RECORD_VALUE(record, cma->generation);
    EW_RECORD_VALUE(record, cma->restarts);
    EW_RECORD_VALUE(record, cma->run);
    record->failed |=
        cma->run.population < cma->plan.population || cma->run.population > cma->most_population;
    EW_RECORD_ARRAY(record, cma->mean, n);
    EW_RECORD_ARRAY(record, cma->scale, n);
    EW_RECORD_ARRAY(record, cma->sigma_path, n);
    EW_RECORD_ARRAY(record, cma->shape_path, n);
    EW_RECORD_ARRAY(record, cma->factor, cma->full ? n * n : 0);
    EW_RECORD_ARRAY(record, cma->change, cma->full ? n * n : 0);
    EW_RECORD_ARRAY(record, cma->best, ew_member_size(cma->plan.space));
    if (record->reading && !record->failed)
        ew_cma_tune(cma);
}

#define CMAES(NAME, BYTES, CREATE)                                                                 \
    {                                                                                              \
        .name = (NAME), .least_population = 4, .default_population = default_population,           \
        .bytes = (BYTES), .create = (CREATE), .destroy = destroy, .propose = propose,              \
        .accept = accept, .emigrate = emigrate, .immigrate = immigrate, .transfer = transfer       \
    }

const ew_algorithm ew_cmaes_algorithm = CMAES("cmaes", bytes, create);
const ew_algorithm ew_full_cmaes_algorithm = CMAES("cmaes-full", full_bytes, create_full);
const ew_algorithm ew_separable_cmaes_algorithm =
    CMAES("cmaes-sep", separable_bytes, create_separable);
