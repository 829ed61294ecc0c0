/* ew_score: the fitness of subsets that the caller lists. */
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "runtime/flow.h"
#include "select/fitness/evaluator.h"
#include "select/fitness/fitness.h"
#include "select/targets/target.h"

typedef struct scorer {
    ew_view view;
    uint32_t *features; /* the subsets, by the view's numbers */
    const size_t *starts;
    size_t count;
    bool opened;
    double *scores;
} scorer;

/* All subsets are the one round of one stream. */
static uint32_t advance(void *context, uint32_t stream) {
    (void)stream;
    scorer *work = context;
    work->opened = !work->opened;
    return work->opened ? (uint32_t)work->count : 0;
}

static void describe(void *context, uint32_t stream, uint32_t item, ew_flow_request *request) {
    (void)stream;
    const scorer *work = context;
    const size_t *start = &work->starts[item];
    ew_ask_for_subset(request, (ew_subset_request){&work->view, work->features + start[0],
                                                   (uint32_t)(start[1] - start[0])});
}

static void deliver(void *context, uint32_t stream, uint32_t item, const ew_answer *answer) {
    (void)stream;
    const scorer *work = context;
    ew_fitness_value value = ew_fitness_answered(answer);
    if (work->view.type->unsupervised)
        ew_kmeans_sums(value, work->view.rows.count, work->view.fitness.clusters,
                       &work->scores[2 * (size_t)item], &work->scores[2 * (size_t)item + 1]);
    else
        work->scores[item] = value.loss;
}

static bool solve_one(void *context, size_t index, ew_workspace *workspace) {
    return ew_flow_solve(context, (ew_flow_span){0, (uint32_t)index, (uint32_t)index + 1},
                         workspace);
}

static ew_status run_flow(ew_runtime *runtime, scorer *work, ew_error *error) {
    ew_bytes part = {0};
    ew_evaluator evaluator = ew_subset_evaluator(ew_runtime_new_id(runtime), &part);
    ew_evaluator_add_view(&evaluator, &part, &work->view,
                          ew_divide_up(work->starts[work->count], work->count));
    static const ew_job_kind solve_job = {.run = solve_one};
    ew_flow flow = {&evaluator, work, 1, advance, describe, deliver};
    return evaluator.type->encode ? ew_runtime_flow(runtime, &flow, error)
                                  : ew_runtime_run(runtime, &solve_job, &flow, work->count, error);
}

static ew_status check_subsets(const ew_table *table, const uint32_t *features,
                               const size_t *starts, size_t count, ew_error *error) {
    if (count > UINT32_MAX)
        return EW_FAIL(error, EW_BAD_INPUT, "score at most %u subsets at a time", UINT32_MAX);
    for (size_t i = 0; i < count; i++) {
        bool valid = starts[i] < starts[i + 1] && features[starts[i + 1] - 1] < table->features;
        for (size_t at = starts[i] + 1; at < starts[i + 1]; at++)
            valid &= features[at - 1] < features[at];
        if (!valid)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "subset %zu must list one or more of the table's features, ascending",
                           i);
    }
    return EW_OK;
}

/* Only the features in use are scaled. `used` gets them; the return value is their count. */
static uint32_t renumber_features(scorer *work, size_t table_features, const uint32_t *features,
                                  uint32_t *numbers, uint32_t *used) {
    size_t begin = work->starts[0], end = work->starts[work->count];
    uint32_t count = 0;
    for (size_t at = begin; at < end; at++)
        numbers[features[at]] = 1;
    for (uint32_t feature = 0; feature < table_features; feature++) {
        if (numbers[feature]) {
            numbers[feature] = count;
            used[count++] = feature;
        }
    }
    for (size_t at = begin; at < end; at++)
        work->features[at] = numbers[features[at]];
    return count;
}

static ew_status score_all(ew_runtime *runtime, const ew_problem *problem, const uint32_t *features,
                           scorer *work, ew_error *error) {
    const ew_table *table = problem->table;
    uint32_t *numbers = ew_allocate(table->features, sizeof *numbers);
    uint32_t *used = ew_allocate(table->features, sizeof *used);
    ew_scaler scaler = {0};
    ew_view_plan plan = {
        .rows = {ew_allocate(table->rows, sizeof(uint32_t)), (uint32_t)table->rows},
        .items = used,
        .scaler = &scaler,
        .fitness = problem->fitness.kind};
    work->features = ew_allocate(work->starts[work->count], sizeof *work->features);
    ew_status status =
        numbers && used && plan.rows.rows && work->features ? EW_OK : EW_FAIL_MEMORY(error);
    if (status == EW_OK) {
        for (uint32_t row = 0; row < table->rows; row++)
            plan.rows.rows[row] = row;
        plan.item_count = renumber_features(work, table->features, features, numbers, used);
        status = ew_scaler_fit(runtime, problem, plan.rows,
                               (ew_feature_list){used, plan.item_count}, &scaler, error);
    }
    if (status == EW_OK)
        status = ew_view_build(runtime, problem, &plan, &work->view, error);
    if (status == EW_OK)
        status = run_flow(runtime, work, error);
    ew_view_free(&work->view);
    ew_scaler_free(&scaler);
    free(work->features);
    free(plan.rows.rows);
    free(used);
    free(numbers);
    return status;
}

ew_status ew_score(ew_runtime *runtime, const ew_table *table, const ew_fitness_options *fitness,
                   const uint32_t *features, const size_t *starts, size_t count, double *scores,
                   ew_error *error) {
    EW_TRY(ew_check_layout(table, error));
    EW_TRY(check_subsets(table, features, starts, count, error));
    ew_problem problem = {0};
    scorer work = {.starts = starts, .count = count};
    work.scores = scores;
    ew_table packed = *table;
    ew_arena memory = {0};
    ew_status status = ew_pack_target(&packed, &memory, error);
    if (status == EW_OK)
        status =
            ew_problem_init(&problem, &packed, NULL, fitness, ew_select_defaults().seed, error);
    if (status == EW_OK && problem.fitness_type->tuned)
        status = EW_FAIL(
            error, EW_BAD_INPUT,
            "the %s fitness has a penalty that only a selection tunes; use --fitness linear",
            problem.fitness_type->name);
    if (status == EW_OK && count > 0)
        status = score_all(runtime, &problem, features, &work, error);
    ew_problem_free(&problem);
    ew_arena_free(&memory);
    return status;
}
