/* A checkpoint holds the table's hash, the search options, and the state of every search,
 * and the scores of the permutations so far. All else is worked out again from the table.
 * Within the frame of base/record.h come the settings that must match on resuming (u64 each), the
 * seconds used (f64), and what transfer_state lists. */
#include "select/study/checkpoint.h"

#include "base/error.h"
#include "base/hash.h"
#include "select/search/step.h"

static const char KIND[] = "select";
/* The layout is that of version 1, but the defaults of the model and the fitness are not. */
enum { VERSION = 2 };

/* A sparse table has the hash of its dense form, and needs room for a column. */
static uint64_t hash_columns(const ew_table *table, float *room) {
    ew_hasher hasher = ew_hasher_start();
    for (size_t feature = 0; feature < table->features; feature++)
        ew_hasher_add(&hasher, ew_feature_values(table, feature, room), table->rows * sizeof *room);
    uint64_t hash = ew_hasher_end(&hasher, table->rows);
    for (size_t feature = 0; feature < table->features; feature++)
        hash = ew_mix(hash + ew_feature_levels(table, feature));
    return hash;
}

static uint64_t hash_table(const ew_problem *problem, float *room) {
    const ew_table *table = problem->table;
    uint64_t hash = hash_columns(table, room);
    if (ew_has_number(problem))
        hash = ew_hash(hash + (table->events != NULL), table->target,
                       table->rows * sizeof *table->target);
    hash = ew_hash(hash + (table->groups != NULL), problem->units, table->rows * sizeof(uint32_t));
    return ew_hash(hash, problem->strata, table->rows * sizeof(uint32_t));
}

static uint64_t hash_feature_groups(const ew_problem *problem) {
    uint64_t hash = 0;
    for (uint32_t item = 0; item < problem->feature_groups.count; item++) {
        ew_feature_list members = ew_item_features(problem, &item);
        hash = ew_hash(hash + members.count, members.features, members.count * sizeof(uint32_t));
    }
    return hash;
}

static const char *transfer_settings(const void *context, ew_record *record) {
    const ew_study *study = context;
    const ew_select_options *options = &study->options;
    const ew_problem *problem = &study->problem;
    const ew_table *confounders = problem->table->confounders;
    const ew_checkpoint_setting settings[] = {
        {"--model or --fitness", ew_max(options->model, EW_MODEL_KNN) - EW_MODEL_KNN},
        {"--fitness", problem->tries_neighbours ? EW_FITNESS_AUTO : options->fitness.kind},
        {"--adjust", confounders ? hash_columns(confounders, NULL) : 0},
        {"table, target, groups, ignored columns or --transform", study->table_hash},
        {"--neighbours", options->fitness.neighbours},
        {"--clusters", options->fitness.clusters},
        {"--seed", options->seed},
        {"set of feature groups", hash_feature_groups(problem)},
        {"--costs",
         problem->costs ? ew_hash(0, problem->costs, problem->items * sizeof(double)) : 0},
        {"--max-cost", ew_hash(0, &options->max_cost, sizeof options->max_cost)},
        {"scorer", options->scorer ? 1 + options->scorer_role : 0},
        {"--keep", ew_hash(0, options->keep, options->keep_count * sizeof(uint32_t))},
        {"--max-features", options->max_features},
        {"--folds", (uint64_t)options->folds},
        {"--repeats", options->repeats},
        {"--permutations", options->permutations},
        {"--resamples", (uint64_t)options->resamples},
        {"--order or --all-pairs", options->order | (uint64_t)options->all_pairs << 8},
        {"--sample", options->sample},
        {"--population", options->population},
        {"--islands", options->islands},
        {"--time", ew_hash(0, &options->seconds, sizeof options->seconds)},
        {"--stall", options->stall},
        {"--evaluations", options->evaluations},
    };
    return ew_checkpoint_transfer_settings(record, settings, sizeof settings / sizeof *settings);
}

static void transfer_state(void *context, ew_record *record) {
    ew_study *study = context;
    EW_RECORD_VALUE(record, study->cutoff);
    ew_record_bounded(record, &study->permuted, study->options.permutations);
    EW_RECORD_ARRAY(record, study->null_scores, study->permuted);
    for (ew_search *search = study->searches; search < study->searches + ew_study_searches(study);
         search++) {
        const ew_subset_task *task = search->islands->plan.problem;
        ew_subset_search_transfer(search, task->items, record);
        for (uint32_t i = 0; i < search->plan.islands; i++) {
            EW_RECORD_VALUE(record, search->islands[i].last_new);
            ew_subset_island_transfer(search->islands[i].state, task->items, record);
        }
    }
}

ew_status ew_study_recall_defaults(ew_study *study, const ew_table *table,
                                   ew_select_options *options, ew_error *error) {
    ew_record record;
    ew_status status = ew_record_load(&record, options->checkpoint, KIND, VERSION, error);
    study->of_version_1 = status == EW_OK && ew_record_version(&record) == 1;
    ew_record_free(&record);
    if (study->of_version_1 && options->transform == EW_TRANSFORM_AUTO)
        options->transform = EW_TRANSFORM_NONE;
    if (!study->of_version_1 || options->fitness.kind != EW_FITNESS_AUTO)
        return status;
    options->fitness.kind = options->model == EW_MODEL_LINEAR
                                ? EW_FITNESS_LINEAR
                                : ew_fitness_for(table, EW_FITNESS_AUTO);
    return EW_OK;
}

ew_status ew_study_open_checkpoint(ew_study *study, ew_error *error) {
    static const ew_checkpoint_format first = {KIND, 1, transfer_settings, transfer_state},
                                      newest = {KIND, VERSION, transfer_settings, transfer_state};
    float *room = ew_arena_allocate(&study->store.arena, study->problem.table->rows, sizeof *room);
    if (!room)
        return EW_FAIL_MEMORY(error);
    study->table_hash = hash_table(&study->problem, room);
    study->evolution.format = study->of_version_1 ? &first : &newest;
    study->evolution.checkpoint = study->options.checkpoint;
    study->evolution.checkpoint_seconds = study->options.checkpoint_seconds;
    return ew_evolution_open_checkpoint(&study->evolution, study->options.resume, error);
}
