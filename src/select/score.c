/* ew_score: the fitness of subsets that the caller lists. */
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "select/view.h"

/* Pairs of rows in a job: enough that handing it out costs nothing. */
enum { PAIRS_A_JOB = 1 << 17 };

typedef struct scorer {
    ew_view view;
    uint32_t *features; /* the subsets, by the view's numbers */
    const size_t *starts;
    size_t count, subsets_a_job;
    double *scores;
} scorer;

static bool score_some(void *context, size_t job, ew_workspace *workspace) {
    const scorer *work = context;
    const ew_view *view = &work->view;
    size_t begin = job * work->subsets_a_job;
    for (size_t i = begin; i < ew_min(begin + work->subsets_a_job, work->count); i++) {
        ew_fitness_value value;
        if (!ew_view_score(view, work->features + work->starts[i],
                           (uint32_t)(work->starts[i + 1] - work->starts[i]), workspace, &value))
            return false;
        workspace->evaluations++;
        if (view->fitness.kind == EW_FITNESS_KMEANS)
            ew_kmeans_sums(value, view->rows.count, view->fitness.clusters, &work->scores[2 * i],
                           &work->scores[2 * i + 1]);
        else
            work->scores[i] = value.loss;
    }
    return true;
}

static ew_status check_subsets(const ew_table *table, const uint32_t *features,
                               const size_t *starts, size_t count, ew_error *error) {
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
    static const ew_job_kind score_job = {.run = score_some};
    const ew_table *table = problem->table;
    uint32_t *numbers = ew_allocate(table->features, sizeof *numbers);
    uint32_t *used = ew_allocate(table->features, sizeof *used);
    ew_view_plan plan = {
        .rows = {ew_allocate(table->rows, sizeof(uint32_t)), (uint32_t)table->rows},
        .features = used};
    work->features = ew_allocate(work->starts[work->count], sizeof *work->features);
    work->subsets_a_job = ew_divide_up(PAIRS_A_JOB, table->rows * table->rows);
    ew_status status =
        numbers && used && plan.rows.rows && work->features ? EW_OK : EW_FAIL_MEMORY(error);
    if (status == EW_OK) {
        for (uint32_t row = 0; row < table->rows; row++)
            plan.rows.rows[row] = row;
        plan.feature_count = renumber_features(work, table->features, features, numbers, used);
        status = ew_view_build(runtime, problem, &plan, &work->view, error);
    }
    if (status == EW_OK)
        status = ew_runtime_run(runtime, &score_job, work,
                                ew_divide_up(work->count, work->subsets_a_job), error);
    ew_view_free(&work->view);
    free(work->features);
    free(plan.rows.rows);
    free(used);
    free(numbers);
    return status;
}

ew_status ew_score(ew_runtime *runtime, const ew_table *table, const ew_fitness_options *fitness,
                   const uint32_t *features, const size_t *starts, size_t count, double *scores,
                   ew_error *error) {
    EW_TRY(check_subsets(table, features, starts, count, error));
    ew_problem problem;
    scorer work = {.starts = starts, .count = count};
    work.scores = scores;
    ew_status status = ew_problem_init(&problem, table, fitness, ew_select_defaults().seed, error);
    if (status == EW_OK && count > 0)
        status = score_all(runtime, &problem, features, &work, error);
    ew_problem_free(&problem);
    return status;
}
