/* Sets a study up: its problem, options, splits, searches and memory. */
#include "select/study/study.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "select/fitness/fitness.h"
#include "select/offloads.h"
#include "select/rows/near_copies.h"
#include "select/rows/order.h"
#include "select/search/step.h"

enum {
    MOST_FRONT_POINTS = 128,
    SPARE_BYTES = 16 << 20,
    /* A feature's name, and its share of ranking one split. */
    FEATURE_OVERHEAD_BYTES = 80
};

/* No loss of interest reaches 2, and no subset the size or cost of this corner. */
static ew_point far_corner(const ew_study *study) {
    const ew_select_options *options = &study->options;
    if (!study->problem.target)
        return (ew_point){1, 1};
    double dearest = options->costs ? 0 : 1;
    for (uint32_t item = 0; options->costs && item < study->problem.items; item++)
        dearest = fmax(dearest, options->costs[item]);
    double most = fmin(options->max_features * dearest, ew_cost_limit(options));
    return (ew_point){2, (float)(most + most / options->max_features)};
}

static ew_search_plan plan_search(const ew_study *study, const ew_subset_space *space) {
    const ew_select_options *options = &study->options;
    bool by_size = study->problem.target != NULL && !options->costs;
    return (ew_search_plan){
        .algorithm = &ew_subset_algorithm,
        .space = &study->member_space,
        .islands = options->islands,
        .population = options->population,
        .budget =
            options->evaluations ? options->evaluations / ew_search_count(options) : UINT64_MAX,
        .topology = EW_TOPOLOGY_RING,
        .migrants = options->population,
        .stall = options->stall,
        .migration_interval = EW_MIGRATION_INTERVAL,
        .stall_interval = options->stall ? EW_MIGRATION_INTERVAL : 0,
        .history_step = EW_MIGRATION_INTERVAL,
        .history_size = EW_HISTORY_SIZE,
        .reference = far_corner(study),
        .front_size =
            (uint32_t)ew_min(MOST_FRONT_POINTS, by_size ? options->max_features : SIZE_MAX),
        .genome_size = ew_subset_bytes(space)};
}

/* The views of a wave and the large jobs before and after its searches never exist together. */
static ew_status plan_memory(ew_study *study, const ew_subset_space *space,
                             const ew_search_plan *plan, ew_error *error) {
    const ew_select_options *options = &study->options;
    const ew_table *table = study->problem.table;
    size_t value_bytes = ew_count_stored(table) * sizeof(float);
    size_t table_bytes = table->starts ? 2 * value_bytes : value_bytes,
           width = ew_search_count(options);
    size_t screen = ew_split_screen_bytes(&study->problem);
    size_t split = screen + ew_split_view_bytes(&study->problem, options) +
                   width * ew_subset_islands_bytes(space, options->islands, options->population);
    study->split_bytes = split;
    size_t budget = table_bytes / 8 * 7 + SPARE_BYTES,
           overhead = table->features * FEATURE_OVERHEAD_BYTES;
    if (options->transform != EW_TRANSFORM_NONE) /* the caller's table stands beside this one */
        overhead += value_bytes;
    budget -=
        ew_min(budget - (options->transform != EW_TRANSFORM_NONE ? SPARE_BYTES : 0), overhead);
    study->work_bytes = overhead + ew_max(budget, split);
    /* That much keeps two threads busy. */
    size_t pairs = ew_runtime_width(study->scope.runtime) / 2;
    if (pairs > 1 && study->is_alone)
        budget = ew_max(budget, ew_min(budget * pairs, ew_allowed_memory() / EW_MEMORY_SHARE));
    size_t waves = ew_divide_up(study->count, ew_max(1, budget / split));
    study->wave = ew_divide_up(study->count, waves);
    study->scope.spare_bytes = budget - ew_min(budget, study->wave * screen);
    double fronts = (double)ew_study_searches(study) * plan->front_size * (double)plan->genome_size;
    double needed = (double)(table_bytes + overhead + study->wave * split) + fronts;
    if (needed > SPARE_BYTES && needed > (double)ew_allowed_memory())
        return EW_FAIL(
            error, EW_NO_MEMORY,
            "this search needs about %.0f MB of memory and may use %zu MB; use a smaller "
            "table, --population, --islands, --resamples, --folds or --max-features",
            needed / (1 << 20), ew_allowed_memory() >> 20);
    return EW_OK;
}

static bool create_split(ew_study *study, size_t index, const ew_subset_space *space,
                         const ew_search_plan *plan, ew_search_scratch scratch) {
    size_t width = ew_search_count(&study->options), folds = (size_t)study->options.folds;
    ew_split *split = &study->splits[index];
    if (folds && (study->brief || index > 0)) {
        size_t outcome = index - !study->brief;
        split->fold_of = study->validation.fold_of + outcome / folds * study->problem.table->rows;
        split->fold = (uint32_t)(outcome % folds);
    }
    split->resamples = ew_arena_allocate(&study->store.arena, width, sizeof *split->resamples);
    for (size_t i = 0; split->resamples && i < width; i++) {
        ew_resample *resample = &split->resamples[i];
        resample->task = (ew_subset_task){.space = *space, .seed = study->options.seed};
        ew_search *search = &study->searches[index * width + i];
        if (!ew_search_init(search, plan, scratch))
            return false;
        for (ew_island *island = search->islands; island < search->islands + plan->islands;
             island++) {
            island->plan.problem = &resample->task;
            if (!ew_island_renew(search, island))
                return false;
        }
    }
    return split->resamples != NULL;
}

static ew_status create_searches(ew_study *study, ew_error *error) {
    const ew_select_options *options = &study->options;
    ew_subset_space space = {.kept = (uint32_t)options->keep_count,
                             .max_size = options->max_features,
                             .ranked = study->problem.target != NULL,
                             .head_start = ew_makes_shortlists(&study->scope)};
    study->member_space = ew_subset_member_space(&space);
    ew_search_plan plan = plan_search(study, &space);
    study->count = !study->brief + (size_t)options->folds * options->repeats;
    EW_TRY(plan_memory(study, &space, &plan, error));
    study->splits = ew_arena_allocate(&study->store.arena, study->count, sizeof *study->splits);
    study->searches =
        ew_arena_allocate(&study->store.arena, ew_study_searches(study), sizeof *study->searches);
    study->null_scores = ew_arena_allocate(study->results, options->permutations, sizeof(double));
    EW_TAKE(&study->store, study->has_null_score, options->permutations);
    ew_search_scratch scratch = ew_search_scratch_take(&study->store, &plan);
    bool done = !study->store.failed && study->splits && study->searches && study->null_scores &&
                (!options->folds || ew_validation_init(&study->validation, &study->scope,
                                                       study->brief, study->results));
    for (size_t i = 0; done && i < study->count; i++)
        done = create_split(study, i, &space, &plan, scratch);
    return done ? EW_OK : EW_FAIL_MEMORY(error);
}

ew_status ew_study_open(ew_study *study, const ew_table *table, ew_error *error) {
    ew_select_options *options = &study->options;
    ew_problem *problem = &study->problem;
    study->scope.problem = problem;
    study->scope.options = options;
    study->scope.one_of_many = ew_runtime_is_in_job(study->scope.runtime);
    study->evolution = (ew_evolution){study, study->scope.runtime, options->progress, options->user,
                                      .started = study->evolution.started};
    const ew_kernels kernels = ew_kernels_of(study->scope.runtime);
    EW_TRY(ew_problem_init(problem, table, study->original ? &study->original->problem : NULL,
                           &options->fitness, options->seed, error));
    if (!study->original && !table->starts && !table->confounders)
        problem->table_id = ew_runtime_new_id(study->scope.runtime);
    EW_TRY(ew_problem_set_items(problem, options->feature_groups, options->costs, error));
    if (study->original)
        study->repeats = study->original->repeats;
    else if (problem->target &&
             !ew_find_repeats(study->scope.runtime, table, &study->store.arena, &study->repeats))
        return EW_FAIL_MEMORY(error);
    ew_repeats repeats = study->repeats;
    if (!ew_join_repeats(problem, &repeats))
        return EW_FAIL_MEMORY(error);
    /* A run that version 1 began must keep its folds and its shortlists. */
    bool guards = problem->target && !study->of_version_1;
    if (guards && !repeats.separable &&
        (options->order != EW_ORDER_INDEPENDENT || study->shuffles_folds) &&
        !ew_join_near_copies(&kernels, problem, &study->selection->near_copies, study->copied_rows))
        return EW_FAIL_MEMORY(error);
    if (study->selection->near_copies && problem->table->groups && problem->unit_count < 3)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "near-copies, such as rows %u and %u, link the groups, so that no group can "
                       "be held out alone. Leave the groups out, or give --order independent if "
                       "those are separate samples",
                       study->copied_rows[0] + 1, study->copied_rows[1] + 1);
    if (guards && !study->original)
        problem->sparse_bytes = ew_find_sparse_bytes(table);
    problem->shuffled_folds = study->shuffles_folds;
    if (!ew_respect_order(&kernels, problem, options->order))
        return EW_FAIL_MEMORY(error);
    study->selection->merged_groups = repeats.merged_groups;
    study->selection->repeated_rows = repeats.rows;
    study->selection->repeats_separable = repeats.separable;
    EW_TRY(ew_settle_options(problem, options, &study->store.arena, error));
    const ew_fitness_type *fitness = problem->fitness_type;
    problem->fits_gaps = guards && problem->has_gaps && !fitness->plain_scores;
    problem->finds_pairs =
        guards && (problem->tries_neighbours || (fitness->by_neighbours && !fitness->plain_scores));
    if (!study->brief)
        ew_expect_offloads(&study->scope);
    return create_searches(study, error);
}

void ew_study_close(ew_study *study) {
    size_t width = ew_search_count(&study->options);
    for (size_t i = 0; study->splits && study->searches && i < study->count; i++) {
        ew_split_release(&study->scope, &study->splits[i]);
        for (size_t k = 0; k < width; k++)
            ew_search_free(&study->searches[i * width + k]);
    }
    ew_validation_free(&study->validation);
    ew_problem_free(&study->problem);
    ew_arena_free(&study->store.arena);
}

bool ew_study_report(ew_study *study, ew_stage stage, double done, const char *warning) {
    ew_progress progress = {
        .stage = stage, .done = study->share_before + study->share * done, .warning = warning};
    return ew_evolution_report(&study->evolution, &progress);
}

void ew_study_save_and_report(ew_study *study, bool force, double done) {
    ew_error failure;
    study->done = done;
    ew_study_report(study, EW_STAGE_SEARCHING, done,
                    ew_evolution_checkpoint(&study->evolution, force, &failure));
}
