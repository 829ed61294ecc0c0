/* The portfolio as an algorithm: its memory, and its stored forms. */
#include "optimize/algorithms/portfolio/portfolio.h"

#include <stdlib.h>

#include "base/memory.h"

/* SQP takes time by the cube of the variables, which only constraints are worth beyond the first.
 */
enum { MOST_DENSE = 100, MOST_DENSE_CONSTRAINED = 300 };
enum { ARCHIVE_BYTES = 1 << 20, LEAST_ARCHIVE_ROWS = 256 };
_Static_assert((int)EW_TAKERS == (int)EW_ACCOUNTS, "each search that takes turns has an account");

/* With many variables a larger population costs little speed, and sees past small basins. */
static uint32_t default_population(const ew_space *space, uint64_t budget) {
    size_t large = ew_min(space->variables / 16, 64);
    return (uint32_t)ew_max(ew_cmaes_algorithm.default_population(space, budget),
                            budget ? ew_min(large, budget / 1000) : large);
}

static bool commits(const ew_space *space) {
    return space->variables <= (space->constraints ? MOST_DENSE_CONSTRAINED : MOST_DENSE);
}

static bool has_window(const ew_island_plan *plan) {
    return plan->population > default_population(plan->space, plan->budget);
}

/* Differential evolution needs hundreds of generations before it pays. */
static bool affords_evolution(const ew_island_plan *plan) {
    uint64_t variables = plan->space->variables;
    return variables <= 200 && (!plan->budget || plan->budget >= 500 * variables);
}

static bool has_evolution(const ew_island_plan *plan) {
    return affords_evolution(plan) || (has_window(plan) && commits(plan->space));
}

static ew_island_plan plan_of(const ew_island_plan *plan, size_t explorer) {
    ew_island_plan own = *plan;
    own.seed = ew_mix(plan->seed) + explorer + 1;
    own.budget = ew_divide_up(plan->budget, explorer == EW_EVOLUTION ? 4 : 2);
    if (explorer == EW_EVOLUTION)
        own.population = (uint32_t)ew_max(
            plan->population, ew_de_algorithm.default_population(plan->space, own.budget));
    return own;
}

/* In a finite space even old points come again. */
static size_t archive_bytes(const ew_space *space) {
    return (size_t)ARCHIVE_BYTES * (isinf(ew_count_points(space)) ? 1 : 8);
}

static double bytes(const ew_island_plan *plan) {
    ew_island_plan strategy = plan_of(plan, EW_STRATEGY), evolution = plan_of(plan, EW_EVOLUTION);
    double n = plan->space->variables, constraints = plan->space->constraints;
    double rows = EW_LOCALS * ew_local_capacity(plan->space) + EW_NOISE_REPEATS + 96;
    double dense = n * (8 * n + 6 * constraints + 2 * EW_MOST_AXIS_SAMPLES);
    return ew_cmaes_algorithm.bytes(&strategy) * (1.5 + constraints / (2 * n + 9)) +
           (has_evolution(plan) ? ew_de_algorithm.bytes(&evolution) : 0) +
           (double)archive_bytes(plan->space) +
           8 * (n * (rows + plan->population) + (commits(plan->space) ? dense : 0));
}

static void destroy(void *state) {
    ew_portfolio *island = state;
    if (island->cma)
        ew_cmaes_algorithm.destroy(island->cma);
    ew_de_algorithm.destroy(island->evolution);
    ew_archive_free(&island->archive);
    ew_archive_free(&island->batch);
    ew_arena_free(&island->store.arena);
    free(island);
}

/* Among many real variables a point seldom comes twice, and is dear to look up. */
static void open_archive(ew_portfolio *island) {
    const ew_space *space = island->plan.space;
    size_t n = space->variables, width = 2 + (size_t)space->constraints;
    size_t most = ew_max(ew_max(island->cma->most_population + (size_t)1, 2 * n + 1),
                         ew_max(island->plans[EW_EVOLUTION].population, ew_local_capacity(space)));
    most = ew_max(most, EW_NOISE_REPEATS);
    island->has_archive = island->commits || (space->integer && n <= 1000);
    if (!island->has_archive)
        return;
    island->store.failed |=
        !ew_archive_init(
            &island->archive, n, width,
            ew_max(LEAST_ARCHIVE_ROWS, ew_archive_rows_in(archive_bytes(space), n, width))) ||
        !ew_archive_init(&island->batch, n, 0, most);
    island->trials = (ew_trials){.stride = n, .points = island->batch.rows};
    EW_TAKE(&island->store, island->trials.values, most);
    EW_TAKE(&island->store, island->trials.violations, most);
    EW_TAKE(&island->store, island->trials.constraints, most * space->constraints);
    EW_TAKE(&island->store, island->keys, most);
    EW_TAKE(&island->store, island->rows, most);
}

static void take_searches(ew_portfolio *island) {
    const ew_island_plan *plan = &island->plan;
    ew_store *store = &island->store;
    for (size_t i = 0; i < EW_LOCALS; i++) {
        island->local_states[i] = ew_portfolio_locals[i]->take(store, plan);
        ew_local_take(&island->locals[i], store, plan, island->isa);
        island->locals[i].stream = (uint32_t)i + 3;
    }
    if (island->commits) {
        ew_sqp_take(&island->sqp, store, plan, island->isa);
        ew_separable_take(&island->separable, store, plan);
    }
    if (island->has_surrogate)
        ew_surrogate_take(&island->surrogate, store, island->cma, &island->archive);
    island->survey = ew_trials_take(store, plan->space, plan->population);
    island->repeats = ew_trials_take(store, plan->space, 1 + ew_most_repeats(plan->space));
    island->best = ew_member_take(store, plan->space);
    EW_TAKE(store, island->point, plan->space->variables);
}

static void *create(const ew_island_plan *plan, ew_isa isa) {
    ew_portfolio *island = ew_allocate(1, sizeof *island);
    if (!island)
        return NULL;
    *island = (ew_portfolio){*plan,
                             {plan_of(plan, EW_STRATEGY), plan_of(plan, EW_EVOLUTION)},
                             isa,
                             .commits = commits(plan->space),
                             .has_window = has_window(plan),
                             .has_surrogate = !has_window(plan) && ew_surrogate_suits(plan),
                             .now = {.surveyed = !commits(plan->space),
                                     .first_worst = NAN,
                                     .before = EW_FAILED,
                                     .reached = EW_FAILED,
                                     .levels = {EW_FAILED, EW_FAILED},
                                     .noise.is_noisy = plan->space->is_noisy}};
    island->cma = ew_cmaes_algorithm.create(&island->plans[EW_STRATEGY], isa);
    if (island->cma && (!has_evolution(plan) || ew_renew_evolution(island, 0))) {
        open_archive(island);
        take_searches(island);
        ew_open_accounts(island);
        if (!island->store.failed)
            return island;
    }
    destroy(island);
    return NULL;
}

/* While an explorer has its turn, the best point may well rest. */
static uint64_t patience(const ew_space *space) {
    return 1000 + 20 * (uint64_t)space->variables;
}

static uint32_t emigrate(void *state, uint32_t most, double *members) {
    const ew_portfolio *island = state;
    if (most > 0)
        memcpy(members, island->best, ew_member_size(island->plan.space) * sizeof *members);
    return most > 0;
}

static void immigrate(void *state, uint32_t count, const double *members) {
    ew_portfolio *island = state;
    if (!island->now.noise.is_noisy &&
        ew_keep_best_member(island->plan.space, members, count, island->best))
        island->now.is_polished = false;
}

static ew_noise_report measure_noise(const void *state, ew_outcome *best) {
    *best = ew_portfolio_best(state);
    const ew_portfolio_noise *noise = &((const ew_portfolio *)state)->now.noise;
    return (ew_noise_report){.repeats = noise->repeats, .deviation = noise->deviation};
}

/* Whatever is used as an index, or names a search that may be missing. */
static bool is_sound(const ew_portfolio *island) {
    const ew_portfolio_state *now = &island->now;
    bool sound = now->turn < EW_TAKERS && now->queued <= EW_SEARCHES &&
                 now->noise.twins <= EW_TWINS &&
                 now->noise.count <= ew_most_repeats(island->plan.space) &&
                 (island->commits || now->turn < EW_SQP) &&
                 now->ledger.accounts[EW_STRATEGY].least_share > 0;
    for (size_t search = EW_SQP; search < EW_TAKERS && !island->commits; search++)
        sound &= now->ledger.accounts[search].least_share == 0;
    for (size_t i = 0; sound && i < now->queued; i++) {
        size_t search = now->queue[i];
        sound = search < EW_SEARCHES && (search != EW_EVOLUTION || island->evolution) &&
                (island->commits || search < EW_SQP || search >= EW_TAKERS);
    }
    return sound;
}

static void transfer_explorers(ew_portfolio *island, ew_record *record, bool has_evolution_stored) {
    if (record->reading && island->now.rebirths)
        record->failed |= !island->evolution || !ew_renew_evolution(island, island->now.rebirths);
    ew_cmaes_algorithm.transfer(island->cma, record);
    if (has_evolution_stored)
        ew_de_algorithm.transfer(island->evolution, record);
    for (size_t i = 0; i < EW_LOCALS; i++)
        ew_portfolio_locals[i]->transfer(island->local_states[i], island->plan.space, record);
}

static void transfer(void *state, ew_record *record) {
    ew_portfolio *island = state;
    const ew_space *space = island->plan.space;
    EW_RECORD_ARRAY(record, island->best, ew_member_size(space));
    EW_RECORD_VALUE(record, island->now);
    EW_RECORD_ARRAY(record, island->repeats.points, space->variables);
    transfer_explorers(island, record, island->evolution);
    for (size_t i = 0; i < EW_LOCALS; i++)
        ew_local_transfer(&island->locals[i], record);
    if (island->commits) {
        ew_sqp_transfer(&island->sqp, record);
        ew_separable_transfer(&island->separable, record);
    }
    if (island->has_surrogate)
        ew_surrogate_transfer(&island->surrogate, record);
    if (island->has_archive)
        ew_archive_transfer(&island->archive, record);
    record->failed |= !is_sound(island);
    for (size_t i = 0; record->reading && !record->failed && i < island->now.queued; i++) {
        size_t search = island->now.queue[i];
        island->requests[search] = ew_portfolio_searches[search]->propose(island, search);
    }
}

/* Format 1 had five searches. They go on with what they have learnt, from the best point, but with
 * new accounts and without the local iteration that was under way. */
static void upgrade(void *state, ew_record *record) {
    ew_portfolio *island = state;
    ew_portfolio_state *now = &island->now;
    double accounts[5][4], levels[2][2], outcomes[2][2];
    uint32_t turn = 0;
    uint64_t spent = 0;
    EW_RECORD_ARRAY(record, island->best, ew_member_size(island->plan.space));
    EW_RECORD_VALUE(record, accounts);
    EW_RECORD_VALUE(record, levels);
    EW_RECORD_VALUE(record, turn);
    EW_RECORD_VALUE(record, now->evaluations);
    EW_RECORD_VALUE(record, spent);
    EW_RECORD_VALUE(record, outcomes);
    EW_RECORD_VALUE(record, now->rebirths);
    ew_local_transfer(&island->locals[0], record);
    transfer_explorers(island, record, affords_evolution(&island->plan));
    now->evaluations += spent;
    if (island->plan.limit)
        now->evaluations = ew_min(now->evaluations, island->plan.limit);
    now->surveyed |= now->is_running = now->runs = now->evaluations > 0;
    now->run_level = EW_FAILED;
}

const ew_algorithm ew_portfolio_algorithm = {.name = "portfolio",
                                             .least_population = 4,
                                             .default_population = default_population,
                                             .bytes = bytes,
                                             .create = create,
                                             .destroy = destroy,
                                             .propose = ew_portfolio_propose,
                                             .preview = ew_portfolio_preview,
                                             .accept = ew_portfolio_accept,
                                             .emigrate = emigrate,
                                             .immigrate = immigrate,
                                             .transfer = transfer,
                                             .upgrade = upgrade,
                                             .patience = patience,
                                             .noise = measure_noise};
