#include "select/split.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "select/folds.h"
#include "select/order.h"

enum {
    /* These keep validation's time linear in the rows. */
    MOST_REFERENCES = 16384,
    MOST_TESTS = 20480, /* of all folds together */
    TIME_BLOCKS = 5,
    LEAST_VIEW_BYTES = 8 << 20,
    VIEWS_A_TABLE = 12
};

/* What a feature must gain to enter. Among thousands of features some help by luck, so one that
 * could be luck on its own pays more; that luck falls with the root of the rows. The margin's price
 * is added to its loss, and regression's is a share of its loss. */
static const struct tariff {
    double base, doubt;
} MARGIN_TARIFF = {0.01, 0.05}, REGRESSION_TARIFF = {0.1, 2};

static size_t view_bytes(const ew_problem *problem) {
    size_t table_bytes = problem->table->rows * problem->table->features * sizeof(float);
    /* Without labels there is no ranking to cut by, and only one view. */
    size_t views = problem->fitness.kind == EW_FITNESS_KMEANS ? 1 : VIEWS_A_TABLE;
    return ew_max(LEAST_VIEW_BYTES, table_bytes / views);
}

size_t ew_split_bytes(const ew_problem *problem, const ew_select_options *options) {
    const ew_table *table = problem->table;
    size_t stride = ew_round_up(ew_min(table->rows, options->sample), EW_TILE), dimensions = 0;
    for (size_t feature = 0; feature < table->features; feature++)
        dimensions += ew_feature_dimensions(table, feature);
    return ew_min(view_bytes(problem), dimensions * stride * sizeof(float)) +
           table->features * (sizeof(ew_scale) + sizeof(uint32_t) + 2 * sizeof(float)) +
           ew_min(table->rows, MOST_REFERENCES + MOST_TESTS) * sizeof(uint32_t);
}

/* Takes features down the ranking while their memory lasts. */
static uint32_t count_candidates(const ew_problem *problem, const ew_select_options *options,
                                 const ew_survey *survey, size_t rows) {
    size_t affordable = view_bytes(problem) / (ew_round_up(rows, EW_TILE) * sizeof(float));
    size_t count = 0, dimensions = 0;
    for (; count < survey->useful; count++) {
        dimensions += ew_feature_dimensions(problem->table, survey->ranking[count]);
        if (dimensions > affordable && count >= 2 * (size_t)options->max_features &&
            problem->fitness.kind != EW_FITNESS_KMEANS)
            break;
    }
    return (uint32_t)ew_max(1, count);
}

static bool list_rows(const ew_problem *problem, const ew_select_options *options,
                      const uint32_t *fold_of, uint32_t fold, ew_split *split) {
    uint32_t rows = (uint32_t)problem->table->rows, held_out = 0;
    uint32_t *sorted = ew_allocate(rows, sizeof *sorted);
    if (!sorted)
        return false;
    for (uint32_t row = 0; fold_of && row < rows; row++)
        held_out += fold_of[row] == fold;
    ew_row_list tests = {sorted, 0}, training = {sorted + held_out, 0};
    for (uint32_t row = 0; row < rows; row++) {
        ew_row_list *list = fold_of && fold_of[row] == fold ? &tests : &training;
        list->rows[list->count++] = row;
    }
    bool done =
        ew_sample_rows(problem, training, (uint32_t)ew_max(MOST_REFERENCES, options->sample),
                       EW_FOR_REFERENCES, &split->references) &&
        (!fold_of || ew_sample_rows(problem, tests, MOST_TESTS / (uint32_t)options->folds,
                                    EW_FOR_TEST_ROWS, &split->tests));
    free(sorted);
    return done;
}

static ew_status build_view(ew_runtime *runtime, const ew_problem *problem,
                            const ew_select_options *options, ew_split *split, ew_error *error) {
    ew_view_plan plan = {.features = split->survey.ranking, .scales = split->survey.scales};
    uint32_t *blocks = NULL;
    bool ready =
        ew_sample_rows(problem, split->references, options->sample, EW_FOR_SEARCH_ROWS, &plan.rows);
    if (ready && split->time_ordered) {
        plan.blocks = blocks = ew_allocate(plan.rows.count, sizeof *blocks);
        ready = blocks && ew_cut_rows(problem, plan.rows,
                                      (uint32_t)ew_min(TIME_BLOCKS, plan.rows.count), blocks);
    }
    ew_status status = ready ? EW_OK : EW_FAIL_MEMORY(error);
    if (ready) {
        plan.feature_count = count_candidates(problem, options, &split->survey, plan.rows.count);
        split->task.space.candidates = plan.feature_count;
        status = ew_view_build(runtime, problem, &plan, &split->view, error);
    }
    free(blocks);
    free(plan.rows.rows);
    return status;
}

static bool set_prices(ew_split *split) {
    ew_fitness kind = split->view.fitness.kind;
    if (kind != EW_FITNESS_MARGIN && kind != EW_FITNESS_REGRESSION)
        return true;
    struct tariff tariff = kind == EW_FITNESS_MARGIN ? MARGIN_TARIFF : REGRESSION_TARIFF;
    double rows = split->view.rows.count;
    uint32_t candidates = split->task.space.candidates;
    split->task.prices = split->prices = ew_allocate(candidates, sizeof *split->prices);
    for (uint32_t i = split->task.space.kept; split->prices && i < candidates; i++)
        split->prices[i] =
            (float)(tariff.base / rows + tariff.doubt * split->survey.doubt[i] / sqrt(rows));
    return split->prices != NULL;
}

ew_status ew_split_prepare(ew_runtime *runtime, const ew_problem *problem,
                           const ew_select_options *options, const uint32_t *fold_of, uint32_t fold,
                           ew_split *split, ew_error *error) {
    if (!list_rows(problem, options, fold_of, fold, split))
        return EW_FAIL_MEMORY(error);
    EW_TRY(ew_survey_features(runtime, problem, split->references, options, &split->survey, error));
    if (!fold_of && split->survey.useful == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "every feature is constant, so none can be chosen");
    if (!ew_is_time_ordered(problem, options->order, split->references, &split->time_ordered))
        return EW_FAIL_MEMORY(error);
    EW_TRY(build_view(runtime, problem, options, split, error));
    ew_subset_space *space = &split->task.space;
    space->max_size = (uint32_t)ew_min(space->max_size, space->candidates);
    split->task.view = &split->view;
    split->task.table_features = split->survey.ranking;
    return set_prices(split) ? EW_OK : EW_FAIL_MEMORY(error);
}

void ew_split_release(ew_split *split) {
    free(split->references.rows);
    free(split->tests.rows);
    free(split->prices);
    ew_survey_free(&split->survey);
    ew_view_free(&split->view);
    split->references = split->tests = (ew_row_list){0};
    split->prices = NULL;
}
