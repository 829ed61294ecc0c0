/* Makes and frees a search. */
#include "optimize/optimizer.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/limits.h"

/* A hypervolume costs about as much as a generation. */
enum { FIRST_STEP_FOR_FRONTS = 10 };
static const double SURELY_AVAILABLE_BYTES = 16 << 20;

/* Where they do not divide evenly, the first islands get one more. */
static uint64_t part_before(uint64_t total, uint64_t island, uint64_t islands) {
    return island * (total / islands) + ew_min(island, total % islands);
}

static ew_island_plan plan_island(const ew_optimizer *optimizer, uint32_t island) {
    const ew_optimize_options *options = &optimizer->options;
    uint64_t islands = options->islands, first = part_before(options->start_count, island, islands);
    return (ew_island_plan){
        .space = &optimizer->space,
        .seed = options->seed,
        .island = island,
        .population = options->population,
        .budget = part_before(options->evaluations, island + 1, islands) -
                  part_before(options->evaluations, island, islands),
        .starts = options->starts ? options->starts + first * optimizer->space.variables : NULL,
        .start_count = (uint32_t)(part_before(options->start_count, island + 1, islands) - first)};
}

/* A checkpoint, or a round of all islands' points, is a second copy of much of the state. */
static ew_status check_memory(const ew_optimizer *optimizer, ew_error *error) {
    const ew_optimize_options *options = &optimizer->options;
    ew_island_plan plan = plan_island(optimizer, 0);
    double row = sizeof(double) * (double)ew_member_size(&optimizer->space);
    double copies = options->checkpoint || options->islands > 1 ? 2 : 1;
    double needed = options->islands * (copies * optimizer->algorithm->bytes(&plan) +
                                        2 * row * ew_members_given(optimizer));
    if (needed > SURELY_AVAILABLE_BYTES && needed > (double)ew_allowed_memory())
        return EW_FAIL(
            error, EW_NO_MEMORY,
            "this search needs about %.0f MB of memory and may use %zu MB; use a smaller "
            "population, fewer islands or another algorithm",
            needed / (1 << 20), ew_allowed_memory() >> 20);
    return EW_OK;
}

bool ew_island_renew(const ew_optimizer *optimizer, uint32_t index, ew_island *island) {
    ew_runtime *runtime = optimizer->scorer.runtime;
    ew_isa isa = EW_ISA_PLAIN;
    ew_isa_choose(runtime ? ew_runtime_worker_report(runtime, 0).isa : NULL, &isa, NULL);
    if (island->state)
        optimizer->algorithm->destroy(island->state);
    island->plan = plan_island(optimizer, index);
    island->state = optimizer->algorithm->create(&island->plan, isa);
    return island->state != NULL;
}

static ew_status create_islands(ew_optimizer *optimizer, ew_error *error) {
    ew_store *store = &optimizer->store;
    size_t islands = optimizer->options.islands, migrants = optimizer->options.migrants;
    size_t member = ew_member_size(&optimizer->space);
    EW_TAKE(store, optimizer->islands, islands);
    EW_TAKE(store, optimizer->members, islands * ew_members_given(optimizer) * member);
    EW_TAKE(store, optimizer->arrivals, migrants * member);
    EW_TAKE(store, optimizer->items, (islands + 4) * migrants);
    EW_TAKE(store, optimizer->spare, (islands + 4) * migrants);
    EW_TAKE(store, optimizer->places, islands * migrants);
    EW_TAKE(store, optimizer->sent, islands);
    EW_TAKE(store, optimizer->states, islands);
    EW_TAKE(store, optimizer->counts, islands);
    EW_TAKE(store, optimizer->goals, islands);
    for (uint32_t i = 0; i < islands && !store->failed; i++) {
        store->failed = !ew_island_renew(optimizer, i, &optimizer->islands[i]);
    }
    return store->failed ? EW_FAIL_MEMORY(error) : EW_OK;
}

static ew_status open_optimizer(ew_optimizer *optimizer, ew_error *error) {
    const ew_optimize_options *options = &optimizer->options;
    ew_watch_state *watch = &optimizer->watch;
    EW_TRY(ew_settle(optimizer, error));
    EW_TRY(check_memory(optimizer, error));
    EW_TRY(create_islands(optimizer, error));
    EW_TRY(ew_point_scorer_open(&optimizer->scorer, &optimizer->space, options, error));
    watch->record = EW_FAILED;
    watch->history_step = optimizer->space.objectives > 1 ? FIRST_STEP_FOR_FRONTS : 1;
    optimizer->standing.value = NAN;
    optimizer->started = optimizer->saved = ew_clock_seconds();
    if (!options->checkpoint)
        return EW_OK;
    return options->resume ? ew_optimizer_load(optimizer, error)
                           : ew_optimizer_save(optimizer, options->checkpoint, error);
}

ew_status ew_optimizer_new(ew_runtime *runtime, const ew_optimize_problem *problem,
                           const ew_optimize_options *options, ew_optimizer **optimizer,
                           ew_error *error) {
    ew_optimizer *made = *optimizer = calloc(1, sizeof *made);
    if (!made)
        return EW_FAIL_MEMORY(error);
    made->problem = *problem;
    made->options = *options;
    made->scorer = (ew_point_scorer){.problem = &made->problem,
                                     .runtime = runtime,
                                     .watcher = ew_report_progress,
                                     .context = made};
    ew_status status = open_optimizer(made, error);
    if (status != EW_OK) {
        ew_optimizer_free(made);
        *optimizer = NULL;
    }
    return status;
}

void ew_optimizer_free(ew_optimizer *optimizer) {
    if (!optimizer)
        return;
    ew_point_scorer_close(&optimizer->scorer);
    for (size_t i = 0; optimizer->islands && i < optimizer->options.islands; i++)
        if (optimizer->islands[i].state)
            optimizer->algorithm->destroy(optimizer->islands[i].state);
    ew_record_free(&optimizer->points);
    ew_record_free(&optimizer->outputs);
    ew_arena_free(&optimizer->store.arena);
    free(optimizer);
}

ew_status ew_optimize(ew_runtime *runtime, const ew_optimize_problem *problem,
                      const ew_optimize_options *options, ew_optimum **optimum, ew_error *error) {
    ew_optimizer *optimizer;
    *optimum = NULL;
    EW_TRY(ew_optimizer_new(runtime, problem, options, &optimizer, error));
    ew_status status = ew_optimizer_run(optimizer, UINT64_MAX, error);
    if (status == EW_OK)
        status = ew_optimizer_result(optimizer, optimum, error);
    ew_optimizer_free(optimizer);
    return status;
}
