/* Plans the islands of an optimisation. */
#include "optimize/optimizer.h"

#include "base/error.h"
#include "base/limits.h"

/* A hypervolume costs about as much as a generation. */
enum { FIRST_STEP_FOR_FRONTS = 10, RULE_INTERVAL = 10 };
enum { COMMAND_BYTES = 128 << 20, FUNCTION_BYTES = 16 << 20 }; /* of remembered evaluations */
static const double SURELY_AVAILABLE_BYTES = 16 << 20;

/* Where they do not divide evenly, the first islands get one more. */
static uint64_t part_before(uint64_t total, uint64_t island, uint64_t islands) {
    return island * (total / islands) + ew_min(island, total % islands);
}

static ew_island_plan plan_island(const ew_optimizer *optimizer, uint32_t island) {
    const ew_optimize_options *options = &optimizer->options;
    uint64_t islands = options->islands, first = part_before(options->start_count, island, islands);
    const double *starts = optimizer->variables.encoded_starts;
    return (ew_island_plan){
        .space = &optimizer->space,
        .seed = options->seed,
        .island = island,
        .population = options->population,
        .budget = part_before(optimizer->budget, island + 1, islands) -
                  part_before(optimizer->budget, island, islands),
        .limit = part_before(options->evaluations, island + 1, islands) -
                 part_before(options->evaluations, island, islands),
        .starts = starts ? starts + first * optimizer->space.variables : NULL,
        .start_count = (uint32_t)(part_before(options->start_count, island + 1, islands) - first)};
}

/* A checkpoint, or a batch of all islands' points, is a second copy of much of the state. */
static ew_status check_memory(const ew_optimizer *optimizer, ew_error *error) {
    const ew_optimize_options *options = &optimizer->options;
    ew_island_plan plan = plan_island(optimizer, 0);
    double row = sizeof(double) * (double)ew_member_size(&optimizer->space);
    double copies = options->checkpoint || options->islands > 1 ? 2 : 1;
    double needed = options->islands * (copies * optimizer->search.plan.algorithm->bytes(&plan) +
                                        2 * row * ew_members_given(&optimizer->search.plan));
    if (needed > SURELY_AVAILABLE_BYTES && needed > (double)ew_allowed_memory())
        return EW_FAIL(
            error, EW_NO_MEMORY,
            "this search needs about %.0f MB of memory and may use %zu MB; use a smaller "
            "population, fewer islands or another algorithm",
            needed / (1 << 20), ew_allowed_memory() >> 20);
    return EW_OK;
}

static void plan_search(const ew_optimizer *optimizer, ew_search_plan *plan) {
    const ew_optimize_options *options = &optimizer->options;
    ew_runtime *runtime = optimizer->scorer.runtime;
    bool several = options->islands > 1;
    *plan = (ew_search_plan){
        .algorithm = plan->algorithm,
        .space = &optimizer->space,
        .islands = options->islands,
        .population = options->population,
        .topology = options->topology,
        .migrants = options->migrants,
        .stall = options->stall,
        .migration_interval = several ? options->migration_interval : 0,
        .stall_interval = options->stall < RULE_INTERVAL
                              ? options->stall
                              : ew_max(RULE_INTERVAL, options->stall / 10),
        .target_interval = several && !isnan(options->target) ? RULE_INTERVAL : 0,
        .history_step = optimizer->space.objectives > 1 ? FIRST_STEP_FOR_FRONTS : 1,
        .history_size = EW_MILESTONES};
    ew_isa_choose(runtime ? ew_runtime_worker_report(runtime, 0).isa : NULL, &plan->isa, NULL);
}

/* An ew_objective costs nothing to evaluate again. Its evaluations are kept only to end a finite
 * space, or to log a short run that is being saved, where that takes no work from a device. */
static bool plan_evaluations(ew_optimizer *optimizer) {
    const ew_optimize_options *options = &optimizer->options;
    const ew_space *box = &optimizer->variables.box;
    size_t width = (size_t)box->objectives + box->constraints + 1;
    size_t rows = ew_archive_rows_in(optimizer->problem.command ? COMMAND_BYTES : FUNCTION_BYTES,
                                     box->variables, width);
    double points = ew_count_points(box);
    if (!box->is_noisy && (!options->evaluations || points <= (double)options->evaluations) &&
        2 * points <= (double)ew_archive_rows_in(FUNCTION_BYTES, box->variables, width))
        optimizer->finite_points = (uint64_t)points;
    bool logs = options->checkpoint && options->islands == 1 && options->evaluations &&
                options->evaluations <= rows && !ew_mapper_takes(optimizer->search.plan.algorithm);
    optimizer->has_evaluations = !optimizer->problem.objective || optimizer->finite_points || logs;
    optimizer->needs_batches = optimizer->has_evaluations || optimizer->variables.has_logs ||
                               box->unordered || box->equalities || box->is_noisy;
    return ew_archive_init(&optimizer->evaluations.archive, box->variables, width,
                           optimizer->has_evaluations ? rows : 1);
}

ew_status ew_optimizer_plan(ew_optimizer *optimizer, ew_error *error) {
    ew_search *search = &optimizer->search;
    ew_store *store = &optimizer->store;
    EW_TRY(ew_optimizer_settle(optimizer, error));
    plan_search(optimizer, &search->plan);
    EW_TRY(check_memory(optimizer, error));
    const ew_search_plan plan = search->plan;
    EW_TAKE(store, optimizer->states, plan.islands);
    EW_TAKE(store, optimizer->counts, plan.islands);
    EW_TAKE(store, optimizer->goals, plan.islands);
    optimizer->active = ew_store_take(store, plan.islands, sizeof(ew_island *));
    if (!ew_search_init(search, &plan, ew_search_scratch_take(store, &plan)) || store->failed ||
        !plan_evaluations(optimizer))
        return EW_FAIL_MEMORY(error);
    search->record = EW_FAILED;
    for (uint32_t i = 0; i < plan.islands; i++) {
        search->islands[i].plan = plan_island(optimizer, i);
        optimizer->active[optimizer->active_count++] = &search->islands[i];
    }
    return EW_OK;
}

void ew_optimizer_clear(ew_optimizer *optimizer) {
    ew_search_free(&optimizer->search);
    ew_record_free(&optimizer->points);
    ew_record_free(&optimizer->outputs);
    ew_record_free(&optimizer->answers);
    ew_evaluations_free(&optimizer->evaluations);
    ew_arena_free(&optimizer->store.arena);
}
