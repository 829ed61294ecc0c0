#include "optimize/algorithms/swarm/swarm.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "kernels/optimize/breed.h"

_Static_assert(sizeof(ew_population) % EW_CACHE_LINE == 0, "rows must start on cache lines");

size_t ew_swarm_stride(uint32_t variables) {
    return ew_round_up(variables, EW_PADDING);
}

double *ew_swarm_make_box(const ew_space *space) {
    size_t stride = ew_swarm_stride(space->variables);
    double *box = ew_allocate(EW_BOX_ROWS * stride, sizeof *box);
    for (size_t j = 0; box && j < space->variables; j++) {
        box[j] = space->lower ? space->lower[j] : 0;
        box[stride + j] = space->upper ? space->upper[j] : 1;
        box[2 * stride + j] = space->integer && space->integer[j];
    }
    return box;
}

uint64_t ew_swarm_evaluations(const ew_swarm *swarm) {
    ew_population fresh = {.rule = swarm->population->rule, .size = swarm->population->size};
    return ew_population_evaluations(&fresh, swarm->population->generation);
}

uint64_t ew_swarm_generations_to(const ew_swarm *swarm, uint64_t evaluations, uint64_t goal) {
    uint64_t first = ew_population_evaluations(swarm->population, 1);
    uint64_t later = (uint64_t)ew_trial_count(swarm->population, 1);
    uint64_t budget = swarm->budget ? swarm->budget : UINT64_MAX, after = evaluations + first;
    if (evaluations >= goal || after > budget)
        return 0;
    uint64_t wanted = goal > after ? (goal - after - 1) / later + 1 : 0;
    return 1 + ew_min(wanted, (budget - after) / later);
}

static double population_bytes(const ew_island_plan *plan) {
    double rows = 1 + EW_ROW_KINDS * (double)plan->population;
    return sizeof(ew_population) +
           sizeof(double) * (EW_COLUMNS * (double)ew_round_up(plan->population, EW_PADDING) +
                             rows * (double)ew_swarm_stride(plan->space->variables));
}

static double uniform_point(const ew_space *space, ew_noise noise, uint32_t j, uint32_t draw) {
    double share = ew_uniform_at(noise, (int)j, draw), lower = space->lower[j];
    bool whole = space->integer && space->integer[j];
    double x = (1 - share) * lower + share * (space->upper[j] + whole);
    return ew_inside(whole ? floor(x) : x, lower, space->upper[j]);
}

static void place_individual(ew_population *population, const ew_island_plan *plan, uint32_t i) {
    const ew_space *space = plan->space;
    ew_noise noise = ew_noise_of(plan->seed, plan->island, 0, i);
    double *x = ew_row(population, EW_TRIALS, (int)i),
           *history = ew_row(population, EW_HISTORY, (int)i);
    for (uint32_t j = 0; j < space->variables; j++) {
        x[j] = i < plan->start_count ? plan->starts[(size_t)i * space->variables + j]
                                     : uniform_point(space, noise, j, 0);
        if (population->rule == EW_RULE_DE)
            history[j] = x[j];
        else if (population->rule == EW_RULE_PSO)
            history[j] = 0.5 * uniform_point(space, noise, j, 1) - 0.5 * x[j];
    }
    ew_column(population, EW_VALUES)[i] = ew_column(population, EW_VIOLATIONS)[i] = INFINITY;
    ew_places_of(population)[i] = (ew_places){(int)i, (int)i};
}

static void destroy(void *island) {
    ew_swarm *swarm = island;
    if (!swarm)
        return;
    free(swarm->population);
    free(swarm->box);
    free(swarm->order);
    free(swarm);
}

static void *create(const ew_island_plan *plan, ew_isa isa, int rule) {
    ew_swarm *swarm = malloc(sizeof *swarm);
    if (!swarm)
        return NULL;
    size_t bytes = (size_t)fmin(population_bytes(plan), 0x1p62);
    *swarm = (ew_swarm){.population = ew_allocate(bytes, 1),
                        .bytes = bytes,
                        .box = ew_swarm_make_box(plan->space),
                        .order = ew_allocate(plan->population, sizeof *swarm->order),
                        .budget = plan->budget,
                        .steps = EW_FOR_ISA(ew_swarm_steps, isa)};
    if (!swarm->population || !swarm->box || !swarm->order) {
        destroy(swarm);
        return NULL;
    }
    *swarm->population =
        (ew_population){.seed = plan->seed,
                        .target = NAN,
                        .rule = rule,
                        .island = (int)plan->island,
                        .size = (int)plan->population,
                        .variables = (int)plan->space->variables,
                        .stride = (int)ew_swarm_stride(plan->space->variables),
                        .column_stride = (int)ew_round_up(plan->population, EW_PADDING),
                        .has_integers = (short)(plan->space->integer != NULL)};
    for (int slot = 0; slot < EW_MEMORY; slot++)
        swarm->population->scale_memory[slot] = swarm->population->rate_memory[slot] = 0.5;
    for (uint32_t i = 0; i < plan->population; i++)
        place_individual(swarm->population, plan, i);
    return swarm;
}

static ew_trials propose(void *island) {
    ew_swarm *swarm = island;
    ew_population *population = swarm->population;
    int count = ew_trial_count(population, population->generation);
    if (!swarm->has_bred)
        swarm->steps->breed(population, swarm->box, 0, count);
    swarm->has_bred = population->rule != EW_RULE_DE;
    return (ew_trials){.count = (uint32_t)count,
                       .stride = (size_t)population->stride,
                       .points = ew_row(population, EW_TRIALS, 0),
                       .values = ew_column(population, EW_TRIAL_VALUES),
                       .violations = ew_column(population, EW_TRIAL_VIOLATIONS)};
}

static void accept_trials(void *island) {
    ew_swarm *swarm = island;
    swarm->has_bred = false;
    int count = ew_trial_count(swarm->population, swarm->population->generation);
    swarm->steps->compare(swarm->population, 0, count, NULL, 0);
    swarm->steps->keep(swarm->population, 0, count);
    swarm->steps->settle(swarm->population);
}

static ew_outcome outcome_of(ew_population *population, uint32_t i) {
    return (ew_outcome){ew_column(population, EW_VALUES)[i],
                        ew_column(population, EW_VIOLATIONS)[i]};
}

static int compare_members(const void *left, const void *right, void *population) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = ew_is_better(outcome_of(population, b), outcome_of(population, a)) -
                ew_is_better(outcome_of(population, a), outcome_of(population, b));
    return order ? order : (a > b) - (a < b);
}

/* Puts at least the best `wanted` in order. */
static void rank(const ew_swarm *swarm, uint32_t wanted) {
    uint32_t count = (uint32_t)swarm->population->size, best = 0;
    for (uint32_t i = 0; i < count; i++) {
        swarm->order[i] = i;
        best = (uint32_t)ew_better_member(swarm->population, (int)best, (int)i);
    }
    if (wanted > 1)
        qsort_r(swarm->order, count, sizeof *swarm->order, compare_members, swarm->population);
    else
        swarm->order[0] = best;
}

static uint32_t emigrate(void *island, uint32_t most, double *members) {
    const ew_swarm *swarm = island;
    ew_population *population = swarm->population;
    size_t variables = (size_t)population->variables;
    most = (uint32_t)ew_min(most, (size_t)population->size);
    rank(swarm, most);
    for (uint32_t k = 0; k < most; k++, members += variables + 2) {
        ew_outcome outcome = outcome_of(population, swarm->order[k]);
        memcpy(members, ew_row(population, EW_MEMBERS, (int)swarm->order[k]),
               variables * sizeof *members);
        members[variables] = outcome.value;
        members[variables + 1] = outcome.violation;
    }
    return most;
}

static bool has_member(ew_population *population, const double *member) {
    for (int i = 0; i < population->size; i++)
        if (ew_column(population, EW_VALUES)[i] == member[population->variables] &&
            !memcmp(ew_row(population, EW_MEMBERS, i), member,
                    sizeof *member * population->variables))
            return true;
    return false;
}

/* Each takes the place of the worst that is left, unless it is no better or is here already.
 * kernels/optimize/migration.cl does the same on a device. */
static void immigrate(void *island, uint32_t count, const double *members) {
    const ew_swarm *swarm = island;
    ew_population *population = swarm->population;
    size_t variables = (size_t)population->variables;
    uint32_t left = (uint32_t)population->size;
    rank(swarm, left);
    for (uint32_t k = 0; k < count && left > 0; k++, members += variables + 2) {
        ew_outcome outcome = {members[variables], members[variables + 1]};
        uint32_t worst = swarm->order[left - 1];
        if (!ew_is_better(outcome, outcome_of(population, worst)) ||
            has_member(population, members))
            continue;
        left--;
        memcpy(ew_row(population, EW_MEMBERS, (int)worst), members, variables * sizeof *members);
        if (population->rule == EW_RULE_PSO)
            memcpy(ew_row(population, EW_TRIALS, (int)worst), members, variables * sizeof *members);
        ew_column(population, EW_VALUES)[worst] = outcome.value;
        ew_column(population, EW_VIOLATIONS)[worst] = outcome.violation;
    }
}

static void transfer_members(void *island, ew_record *record) {
    ew_population *population = ((ew_swarm *)island)->population;
    size_t column = sizeof(double) * population->size, row = sizeof(double) * population->stride;
    size_t kinds = population->rule == EW_RULE_PSO ? EW_ROW_KINDS : EW_TRIALS;
    uint32_t next_memory = (uint32_t)population->next_memory;
    EW_RECORD_VALUE(record, population->generation);
    ew_record_bounded(record, &next_memory, EW_MEMORY - 1);
    population->next_memory = (int)next_memory;
    EW_RECORD_VALUE(record, population->scale_memory);
    EW_RECORD_VALUE(record, population->rate_memory);
    for (int slot = 0; slot < EW_MEMORY; slot++)
        record->failed |=
            !(population->scale_memory[slot] >= 0 && population->rate_memory[slot] >= 0);
    ew_record_bytes(record, ew_column(population, EW_VALUES), column);
    ew_record_bytes(record, ew_column(population, EW_VIOLATIONS), column);
    ew_record_bytes(record, ew_centre(population), (1 + kinds * (size_t)population->size) * row);
}

static void transfer_particles(void *island, ew_record *record) {
    ew_swarm *swarm = island;
    ew_population *population = swarm->population;
    transfer_members(island, record);
    ew_record_bounded(record, &swarm->has_bred, 1);
    for (int i = 0; swarm->has_bred && i < population->size; i++) {
        ew_places *places = ew_places_of(population) + i;
        ew_record_bounded(record, (uint32_t *)&places->own, (uint32_t)population->size - 1);
        ew_record_bounded(record, (uint32_t *)&places->leader, (uint32_t)population->size - 1);
        ew_record_bytes(record, ew_row(population, EW_TRIALS, i),
                        sizeof(double) * population->stride);
    }
}

/* No more than `usual`, and few enough that the budget allows that many generations. */
static uint32_t affordable(double usual, uint64_t budget, double generations) {
    return (uint32_t)(budget ? fmax(10, fmin(usual, (double)budget / generations)) : usual);
}

static uint32_t pso_population(const ew_space *space, uint64_t budget) {
    return affordable(fmin(100, 20 + 2.0 * space->variables), budget, 100);
}

static uint32_t cso_population(const ew_space *space, uint64_t budget) {
    return affordable(fmax(100, fmin(500, space->variables / 2.0)), budget, 400) & ~1U;
}

static uint32_t de_population(const ew_space *space, uint64_t budget) {
    return affordable(fmin(100, 20 + 8.0 * space->variables), budget, 100);
}

static void *create_pso(const ew_island_plan *plan, ew_isa isa) {
    return create(plan, isa, EW_RULE_PSO);
}

static void *create_cso(const ew_island_plan *plan, ew_isa isa) {
    return create(plan, isa, EW_RULE_CSO);
}

static void *create_de(const ew_island_plan *plan, ew_isa isa) {
    return create(plan, isa, EW_RULE_DE);
}

#define SWARM_METHOD(method, least, stored)                                                        \
    {                                                                                              \
        .name = #method, .least_population = (least), .default_population = method##_population,   \
        .bytes = population_bytes, .create = create_##method, .destroy = destroy,                  \
        .propose = propose, .accept = accept_trials, .emigrate = emigrate, .immigrate = immigrate, \
        .transfer = (stored), .upgrade = transfer_members                                          \
    }

const ew_algorithm ew_pso_algorithm = SWARM_METHOD(pso, 2, transfer_particles);
const ew_algorithm ew_cso_algorithm = SWARM_METHOD(cso, 2, transfer_particles);
const ew_algorithm ew_de_algorithm = SWARM_METHOD(de, 4, transfer_members);
